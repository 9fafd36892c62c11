import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { Arguments } from "../../src/cli/arguments.ts";
import { commandLineHost } from "../../src/cli/host.ts";
import { SessionManager } from "../../src/history/session-manager.ts";
import { CONTEXT_PICTURE } from "../../src/protocol/context.ts";
import { Trace } from "../../src/runtime/trace/trace.ts";
import type { Switch } from "../../src/session/cost/switches.ts";
import { SessionOwner } from "../../src/session/session-owner.ts";
import { Chat } from "../../src/vscode/chat/chat.ts";
import { ChatContext } from "../../src/vscode/context/chat-context.ts";
import { type ProjectOptions, useProject } from "../support/project.ts";
import { type Format, useCachingServer } from "./caching-server.ts";

export const words = (word: string, times: number) => `${word} `.repeat(times).trim();

export const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
export const IMAGE = { type: "image", mimeType: "image/png", data: PIXEL } as const;

/** An extension's file, in which `body` is line 2. `n` counts. */
export const extension = (body: string) => `export default (pi) => { let n = 0;\n${body}\n}`;

interface Options extends ProjectOptions {
  compat?: object;
  bundled?: string[];
}

/** A chat as the editor makes it, with a provider that caches. */
export async function useChat(api: Format, { compat, bundled = [], agentFiles, ...options }: Options = {}) {
  const server = await useCachingServer(api, compat);
  const project = await useProject({ ...options, agentFiles: { "models.json": server.modelsFile, ...agentFiles } });
  const { cwd, agentDir, home } = project;
  vi.stubEnv("PI_CODING_AGENT_DIR", agentDir);
  onTestFinished(() => void vi.unstubAllEnvs());
  let saved: Switch[] = [];

  async function start(history: SessionManager) {
    const trace = new Trace();
    const surroundings = { cwd, agentDir, mode: "text" as const, session: () => owner.session, requestShutdown() {} };
    const host = commandLineHost(new Arguments(["--auto-approve"]), { ...surroundings, tracer: trace });
    const bundledExtensions = host.bundledExtensions.filter(({ name }) => bundled.includes(name));
    const owner: SessionOwner = new SessionOwner({ ...host, bundledExtensions });
    const chat = new Chat(
      { id: "chat", place: "sideBar", cwd, shownAt: 0, memory: {} },
      { draftFolder: join(home, "drafts"), log: { error() {} }, saveRecord() {}, isCancellation: () => false },
    );
    chat.start(owner, async () => ({ history }));
    onTestFinished(() => chat.close());
    expect((await chat.ready()).loadFailures.map(({ error }) => error.error)).toEqual([]);
    const context = new ChatContext(chat, {
      savedOff: { get: () => saved, set: (list) => (saved = JSON.parse(JSON.stringify(list))) },
      reload: () => owner.reload(),
    });
    const shown = () => chat.link.get(CONTEXT_PICTURE);
    const picture = async () => {
      await context.open();
      expect(chat.notes.all).toEqual([]);
      return shown()!;
    };
    const row = async (label: string) => (await picture()).rows.find((one) => one.label === label);
    return {
      ...{ ...server, project, owner, trace, context, shown, picture, row },
      session: () => owner.session!,
      async send(...texts: string[]) {
        for (const text of texts) await (await owner.ready()).prompt(text);
      },
      causes: async () => (await picture()).breaks.map(({ cause }) => cause),
      flip: async (label: string, on: boolean, isConfirmed?: boolean) =>
        context.switch((await row(label))!.id, on, isConfirmed),
      lastSent: () => server.counts.at(-1)!.text,
      /** The same chat, as after a restart of the editor. */
      async restart() {
        await chat.close();
        return await start(SessionManager.resume(history.getSessionFile()!, cwd));
      },
    };
  }
  return await start(SessionManager.create(cwd, join(agentDir, "sessions")));
}
