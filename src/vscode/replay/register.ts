import * as vscode from "vscode";
import type { Report } from "../../replay/in-child.ts";
import type { Finding } from "../../replay/report.ts";
import type { Pier } from "../commands/pier.ts";
import type { ExtensionRow } from "../extensions/extension-rows.ts";
import { openSource } from "../extensions/sources.ts";
import type { SavedChats } from "../history/saved-chats.ts";
import { registerPlainCommand } from "../workbench/plain-command.ts";
import { registerRowCommand } from "../workbench/row-command.ts";
import type { Revealing, Trials } from "./trials.ts";

/** Shows the report of a replay that another feature has run. */
export type ShowReport = (name: string, report: Report) => Promise<void>;

export function registerReplay(pier: Pier<Revealing>, saved: SavedChats): ShowReport {
  let loading: Promise<Trials> | undefined;
  const trials = (): Promise<Trials> =>
    (loading ??= import("./trials.ts").then(({ Trials }) => new Trials(pier, saved)));
  pier.context.subscriptions.push(
    registerPlainCommand("pier.tryOnPastChats", async (given) => (await trials()).runOn(given)),
    registerRowCommand("pier.extensions.tryOnPastChats", async ({ info }: ExtensionRow) =>
      (await trials()).run({ extension: info.path, cwd: pier.chats.current().cwd }),
    ),
    registerPlainCommand("pier.replay.again", async () => (await trials()).runAgain()),
    registerPlainCommand("pier.replay.close", () =>
      vscode.commands.executeCommand("setContext", "pier.hasReplay", false),
    ),
    registerRowCommand("pier.replay.openMoment", async (finding: Finding) => (await trials()).openMoment(finding)),
    registerRowCommand("pier.replay.openHandler", ({ finding }: { finding: Finding }) => openSource(finding.handler)),
  );
  return async (name, report) => (await trials()).show(name, report);
}
