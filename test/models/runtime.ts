import { onTestFinished, vi } from "vitest";
import { Emitter } from "../../src/base/emitter.ts";
import { ModelRuntime, type ModelRuntimeOptions } from "../../src/models/model-runtime.ts";
import type { SecretStore } from "../../src/models/secrets.ts";
import { startModelServer } from "../support/model-server.ts";
import { useFolder, writeFiles } from "../support/project.ts";

export const HELLO = { messages: [{ role: "user" as const, content: "hello", timestamp: 0 }] };

export function memorySecrets(): SecretStore {
  const values = new Map<string, string>();
  const changed = new Emitter();
  return {
    keys: () => Promise.resolve([...values.keys()]),
    get: (key) => Promise.resolve(values.get(key)),
    store: (key, value) => Promise.resolve(values.set(key, value)).then(() => changed.fire()),
    delete: (key) => Promise.resolve(values.delete(key)).then(() => changed.fire()),
    onDidChange: changed.event,
  };
}

/** An agent folder and a scripted server, in an environment that has none of the developer's keys. */
export async function useModels() {
  const agentDir = useFolder();
  for (const name of Object.keys(process.env)) {
    if (/KEY|TOKEN|^AWS_|^GOOGLE_|^ANTHROPIC_|PROXY|PI_OFFLINE/i.test(name)) vi.stubEnv(name, undefined);
  }
  const server = await startModelServer();
  onTestFinished(() => {
    server.close();
    vi.unstubAllEnvs();
  });
  const write = (name: string, content: string | object) =>
    writeFiles(agentDir, { [name]: typeof content === "string" ? content : JSON.stringify(content, null, 2) });
  return {
    agentDir,
    server,
    write,
    /** A provider entry for the scripted server. */
    local: { baseUrl: server.url, api: "openai-completions", apiKey: "none", models: [{ id: "main" }] },
    start: async (providers?: object, options: ModelRuntimeOptions = {}) => {
      if (providers) write("models.json", { providers });
      const models = await ModelRuntime.create({ agentDir, ...options });
      onTestFinished(() => models.dispose());
      return models;
    },
    /** Sends a request, and gives the reply with the headers that arrived. */
    ask: async (models: ModelRuntime, provider = "local", id = "main") => {
      server.reset();
      const reply = await models.completeSimple(models.getModel(provider, id)!, HELLO);
      return { ...reply, headers: server.requests[0]?.headers };
    },
  };
}
