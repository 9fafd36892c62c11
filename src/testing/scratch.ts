import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { type ModelServer, startModelServer } from "./model-server.ts";
import type { ChatOptions } from "./types.ts";

/** A workspace, and an agent folder whose default model is a scripted server. Nothing of the user's is in reach. */
export interface Scratch {
  cwd: string;
  agentDir: string;
  model: ModelServer;
  dispose(): Promise<void>;
}

export async function createScratch({ files = {}, settings }: ChatOptions): Promise<Scratch> {
  const home = await realpath(await mkdtemp(join(tmpdir(), "pier-test-")));
  const cwd = join(home, "work");
  const agentDir = join(home, "agent");
  await mkdir(cwd);
  await writeFiles(cwd, files);
  const model = await startModelServer();
  const scripted = { baseUrl: model.url, api: "openai-completions", apiKey: "none", models: [{ id: "main" }] };
  await writeFiles(agentDir, {
    "models.json": JSON.stringify({ providers: { scripted } }),
    "settings.json": JSON.stringify({ defaultProvider: "scripted", defaultModel: "main", ...settings }),
  });
  const dispose = async (): Promise<void> => {
    model.close();
    await rm(home, { recursive: true, force: true, maxRetries: 5 });
  };
  return { cwd, agentDir, model, dispose };
}

async function writeFiles(folder: string, files: NonNullable<ChatOptions["files"]>): Promise<void> {
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(resolve(folder, path)), { recursive: true });
    await writeFile(resolve(folder, path), content);
  }
}
