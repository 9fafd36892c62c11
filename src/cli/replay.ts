/** `--replay`. */
import { basename } from "node:path";
import { makeVisible } from "../approvals/visible-text.ts";
import { errorMessage, formatProblem } from "../base/errors.ts";
import { getAgentDir } from "../base/paths.ts";
import { toJson } from "../base/storable.ts";
import { chatFiles } from "../history/listing.ts";
import { replay } from "../replay/replay.ts";
import type { ReplayRecord } from "../replay/report.ts";
import { type Cast, loadCast } from "../replay/stage.ts";
import * as words from "../replay/wording.ts";
import { discover } from "../resources/discovery.ts";
import { loadSettings } from "../resources/settings.ts";
import { savedTrust } from "../resources/trust-store.ts";
import type { Extension } from "../runtime/extension.ts";
import { bundledSources } from "../session/setup.ts";
import type { Arguments } from "./arguments.ts";
import { chooseHistory } from "./choose-history.ts";
import { commandLineHost, printNotice } from "./host.ts";
import { UsageError } from "./parser.ts";
import { STATUS } from "./status.ts";

type Report = (record: ReplayRecord) => void;

const SET_UP_FLAGS = ["replay", "mode", "extension", "approve", "no-approve", "agent-dir", "offline"];
const CHAT_FLAGS = ["continue", "session", "session-id", "session-dir"];
const IMPLIED_FLAGS = [
  "print",
  "no-extensions",
  "no-mcp",
  "no-skills",
  "no-prompt-templates",
  "no-themes",
  "no-context-files",
];
const FITTING_FLAGS = new Set([...SET_UP_FLAGS, ...CHAT_FLAGS, ...IMPLIED_FLAGS]);
/** These ask for something that a replay cannot give. Others, such as `--model`, may come from an alias. */
const CLASHING_FLAGS = new Set(["fork", "no-session", "worktree", "trace", "summary", "list-models"]);

/** What was said in a chat stays text on a terminal. */
const log = (text: string): void => printNotice(makeVisible(text));

/** Gives the exit status, or `undefined` if this is no replay: the flag may be an extension's own. */
export async function runReplay(args: Arguments): Promise<number | undefined> {
  const cwd = process.cwd();
  const { stdout, stderr } = process;
  const write = stdout.write.bind(stdout);
  // The packages that an extension imports have the real console, and must not write into the report.
  stdout.write = stderr.write.bind(stderr);
  const print = (line: string): void => void write(`${line}\n`);
  const report: Report = args.get("mode") === "json" ? (record) => print(toJson(record)) : asText(print);
  // A reader that has seen enough, such as `head`, need not wait for the other chats.
  const closed = new AbortController();
  stdout.once("error", () => closed.abort());
  try {
    const cast = await castOf(args, cwd);
    const registered = await flagsOf(cast, cwd);
    const { flags, prompts, unknown } = args.remainder(registered);
    if (registered.has("replay") || prompts.length > 0) return undefined;
    if (unknown.length > 0) throw new UsageError(`There is no option ${unknown.join(" or ")}.`);
    checkFlags(args.beside(registered));

    const summary = await replay({ ...cast, ...chosenChats(args, cwd), cwd, flags, report, signal: closed.signal });
    report(summary);
    return summary.isComplete ? STATUS.done : STATUS.error;
  } catch (error) {
    if (closed.signal.aborted) return STATUS.done;
    report({ type: "failure", message: errorMessage(error) });
    throw error;
  } finally {
    stdout.write = write;
  }
}

/** Only the extensions know how to read the rest of the command line, so they load once before any chat is chosen. */
async function flagsOf(cast: Cast, cwd: string): Promise<Extension["flags"]> {
  const { extensions } = await loadCast(cast, cwd);
  const flags = new Map(extensions.flatMap((extension) => [...extension.flags]));
  for (const extension of extensions) extension.discard();
  return flags;
}

function checkFlags(args: Arguments): void {
  args.oneOf("mode", ["text", "json"]);
  const clash = args.given.find((name) => CLASHING_FLAGS.has(name));
  if (clash) throw new UsageError(`--replay and --${clash} cannot be used together.`);
  for (const name of args.given) if (!FITTING_FLAGS.has(name)) log(`--${name} does nothing in a replay.`);
}

/** The extensions of `-e` alone. Trust is only looked up: nobody is asked, and none of the project's code loads. */
async function castOf(args: Arguments, cwd: string): Promise<Cast> {
  const agentDir = getAgentDir();
  const host = commandLineHost(args, { cwd, agentDir, mode: "text", session: () => undefined, requestShutdown() {} });
  const isTrusted = host.trust.override ?? savedTrust(agentDir, cwd) ?? false;
  const place = { cwd, agentDir, trusted: isTrusted, restricted: false };
  const settings = loadSettings(place);
  const none = { noExtensions: true, noSkills: true, noPrompts: true, noThemes: true };
  const found = await discover(place, settings, { ...none, extensionPaths: args.all("extension") });
  const playable = host.bundledExtensions.filter(({ startsPrograms }) => !startsPrograms);
  const bundled = bundledSources({ ...host, bundledExtensions: playable }, found);
  const sources = [...found.extensions.map((sourceInfo) => ({ sourceInfo })), ...bundled];
  const given = args.all("extension").filter((path) => path.startsWith("builtin:"));
  const refused = given.find((path) => !bundled.some(({ sourceInfo }) => sourceInfo.path === path));
  if (refused) throw new Error(`${refused} cannot be replayed, since it needs the editor or starts programs.`);
  if (sources.length === 0) throw new UsageError("There is no extension at the path given with -e.");
  return { sources, host, settings: settings.merged, isTrusted, log };
}

function chosenChats(args: Arguments, cwd: string): { files: string[]; onlyOfCwd: boolean } {
  const history = chooseHistory(args, cwd, getAgentDir());
  const named = args.get("session") ?? args.get("session-id");
  if (named === undefined && !args.has("continue"))
    return { files: chatFiles(history.getSessionDir()).map(({ path }) => path), onlyOfCwd: true };
  const file = history.getSessionFile();
  if (file && history.isOnDisk()) return { files: [file], onlyOfCwd: false };
  throw new UsageError(named === undefined ? "This folder has no saved chat." : `There is no saved chat "${named}".`);
}

function asText(print: (line: string) => void): Report {
  let chat: string | undefined;
  return (record) => {
    if (record.type === "problem") log(formatProblem(record));
    if (record.type === "summary") print([...(chat ? [""] : []), ...words.describeSummary(record)].join("\n"));
    if (record.type !== "finding") return;
    const id = basename(record.chat, ".jsonl").replace(/^.*?Z_/, "");
    const heading = [...(chat ? [""] : []), `${record.title} (${String(record.time).slice(0, 10)}, ${id})`];
    const lines = [
      ...(chat === record.chat ? [] : heading),
      `  ${words.describeEffect(record)} ${words.describeSubject(record)}`,
      `      ${words.describeHandler(record)}: ${words.describeReason(record)}`,
      ...(record.kind === "input" ? [] : [`      then: ${words.describeOutcome(record)}`]),
    ];
    chat = record.chat;
    print(makeVisible(lines.join("\n")));
  };
}
