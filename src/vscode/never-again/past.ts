/** Replays deny rules. The code that runs is Pier's own, so this needs neither a process nor the user's leave. */
import type { ExtensionFactory } from "../../api/index.ts";
import type { Places } from "../../approvals/locations.ts";
import { makeVisible } from "../../approvals/visible-text.ts";
import { firstWords } from "../../base/first-words.ts";
import { listed } from "../../base/listed.ts";
import { chatFiles } from "../../history/listing.ts";
import { MAX_ROWS, type Report } from "../../replay/in-child.ts";
import { replay } from "../../replay/replay.ts";
import type { Finding, ReplayRecord } from "../../replay/report.ts";
import { describeSubject, describeSummary } from "../../replay/wording.ts";
import { bundledSourceInfo } from "../../runtime/extension.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import { denierOf } from "./rules.ts";

/** The editor's process does this work, and the user waits for it without asking. */
const LATEST_CHATS = 200;
const MAX_EXAMPLES = 3;

export async function replayRules(
  rules: string[],
  places: Places,
  { cwd, host, settings, history }: AgentSession,
  signal: AbortSignal,
): Promise<{ report: Report; leftOut: string[] }> {
  const denialOf = denierOf(rules, places);
  const guard: ExtensionFactory = (pi) =>
    void pi.on("tool_call", async ({ toolName: name, input }) => {
      const denial = await denialOf({ name, input });
      return denial && { block: true, reason: denial.reason };
    });
  // There is no source to open.
  const handler = { extension: "deny rule", extensionPath: "" };
  const findings: Finding[] = [];
  const report = (record: ReplayRecord): void => {
    if (record.type === "finding" && findings.length < MAX_ROWS) findings.push({ ...record, handler });
  };
  const all = chatFiles(history.getSessionDir());
  const files = all.slice(0, LATEST_CHATS).map(({ path }) => path);
  const summary = await replay({
    cwd,
    host,
    settings,
    report,
    signal,
    files,
    onlyOfCwd: true,
    sources: [{ sourceInfo: bundledSourceInfo("deny-rules"), importFactory: async () => guard }],
    flags: new Map(),
    isTrusted: false,
    log() {},
  });
  const leftOut =
    all.length > files.length
      ? [`Only the latest ${files.length} of ${all.length.toLocaleString("en")} saved chats were tried.`]
      : [];
  return { report: { summary, findings, problems: [] }, leftOut };
}

/** It names calls that ran, but for the one at `address`: they are the best sign that a guard is too wide. */
export function describePast({ summary, findings }: Report, address: string): string[] {
  const ran = findings.filter(
    ({ effect, outcome, entryId, toolCallId }) =>
      effect === "block" && ["ran", "allowed", "failed"].includes(outcome) && `${entryId}/${toolCallId}` !== address,
  );
  const examples = [...new Set(ran.map(describeSubject))].slice(0, MAX_EXAMPLES);
  const quoted = examples.map((example) => `“${makeVisible(firstWords(example, 60))}”`);
  const others = quoted.length > 0 ? [`It would also have stopped ${listed(quoted)}.`] : [];
  return [...describeSummary(summary), ...others];
}
