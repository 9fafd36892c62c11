import { resolve } from "node:path";
import { SessionManager } from "../../history/session-manager.ts";
import { overlay } from "../node/overlay.ts";
import type { ExtensionScope } from "../scope.ts";

type Statics = typeof SessionManager;

/** Pier's own class, whose paths start in the chat's folder. What an extension leaves open is closed with it. */
export function createSessionManagerClass({ cwd, extension }: ExtensionScope): Statics {
  const own = (history: SessionManager): SessionManager => extension.subscriptions.add(history);
  const inChat = (path: string | undefined): string | undefined => path && resolve(cwd, path);
  return overlay(SessionManager, {
    inMemory: (folder = cwd, ...rest) => SessionManager.inMemory(resolve(cwd, folder), ...rest),
    create: (folder, dir, options) => own(SessionManager.create(resolve(cwd, folder), inChat(dir), options)),
    continueRecent: (folder, dir) => own(SessionManager.continueRecent(resolve(cwd, folder), inChat(dir))),
    forkFrom: (source, folder, dir, options) =>
      own(SessionManager.forkFrom(resolve(cwd, source), resolve(cwd, folder), inChat(dir), options)),
    open: (path, dir, folder) => SessionManager.open(resolve(cwd, path), inChat(dir), inChat(folder)),
  } satisfies Partial<Statics>);
}
