/** Puts a break of the cache into words. */
import { basename } from "node:path";
import { contentText } from "@earendil-works/pi-ai";
import { listed } from "../../base/listed.ts";
import { switchesIn } from "../../history/context-switches.ts";
import type { Author } from "../../runtime/trace/request-log.ts";
import type { AgentSession } from "../agent-session.ts";
import { TRIM_NOTE } from "../compaction/trim-results.ts";
import type { Succession } from "./breaks.ts";
import type { Cause, SourceKind } from "./figures.ts";
import { type Piece, type Region, supports } from "./layout.ts";
import { extensionSource, idOf } from "./sources.ts";
import { fieldOf, FINISH, type Stage } from "./stages.ts";

export interface Finding {
  region: Region;
  stage: Stage;
  /** How that region differs, as it was sent. */
  removed: Piece[];
  added: Piece[];
}

const REGION_WORDS: Record<Region, string> = {
  tools: "tools",
  prompt: "system prompt",
  conversation: "earlier messages",
};
const MAX_NAMES = 3;

function list(names: string[]): string {
  const all = [...new Set(names)];
  return listed(all.length > MAX_NAMES + 1 ? [...all.slice(0, MAX_NAMES), `${all.length - MAX_NAMES} more`] : all);
}

export function handlerCause(by: Author, what: string): Cause {
  const place = by.location ? ` (${basename(by.location.path)}:${by.location.line})` : "";
  const who = by.event ? `The ${by.event} handler of ${by.extension}` : `The extension ${by.extension}`;
  return { cause: `${who}${place} changed the ${what}.`, by };
}

/** A change that breaks the cache from `region` on, though no text differs. */
export function settingsCause({ previous, request }: Succession): { cause: string; region: Region } | undefined {
  const [old, now] = [previous.reply, request.reply];
  if (!old || !now) return undefined;
  if (old.provider !== now.provider || old.model !== now.model) {
    const cause = `The model changed from ${old.provider}/${old.model} to ${now.provider}/${now.model}.`;
    return { cause, region: "tools" };
  }
  const [from, to] = [old.thinkingLevel, now.thinkingLevel];
  const isInPlace = supports(request.model, "MidConvoEffort") && from !== "off" && to !== "off";
  if (!from || !to || from === to || isInPlace) return undefined;
  return { cause: `The thinking level changed from ${from} to ${to}.`, region: "conversation" };
}

export function explain(session: AgentSession, succession: Succession, finding: Finding): Cause {
  const { region, stage } = finding;
  const { between, request, hasMoved } = succession;
  const switched = switchCause(session, succession, finding);
  if (switched) return switched;
  // A compaction also moves the updates that such a model had in its conversation to the head.
  const mayBeCompaction = supports(request.model, "MidConvoSystemMessages") || (region === "conversation" && !stage.by);
  if (mayBeCompaction && between.some(({ type }) => type === "compaction"))
    return { cause: "The conversation was compacted." };
  if (stage.by) return handlerCause(stage.by, REGION_WORDS[region]);
  if (region === "tools") return toolsCause(succession, finding);
  if (region === "prompt") return promptCause(finding);
  if (stage.key === FINISH) return { cause: "Pier left out or scaled earlier images, to fit the model's limits." };
  return hasMoved ? { cause: "The chat was rewound, or moved to another branch." } : editCause(succession);
}

function switchCause(
  { runner }: AgentSession,
  { between, previous, request }: Succession,
  { added, removed }: Finding,
): Cause | undefined {
  const changed = [...added, ...removed];
  const touched = new Set(changed.map(({ source }) => idOf(source)));
  for (const { by } of [previous, request].flatMap(({ held }) => held?.edits ?? []))
    touched.add(idOf(extensionSource(by)));
  const owners = runner.registry.tools();
  const switches = switchesIn(between);
  const bringsTool = (key: string, tools: string[] = []): boolean =>
    changed.some(({ slot = "" }) => tools.includes(slot) || owners.get(slot)?.extension.path === key);
  const last = [...new Map(switches.map((one) => [idOf(one), one])).values()].filter(
    (one) => touched.has(idOf(one)) || (one.kind === "extension" && bringsTool(one.key, one.tools)),
  );
  const clauses = [false, true].flatMap((on) => {
    const labels = last.filter((one) => one.on === on).map(({ label }) => label);
    return labels.length > 0 ? [`${on ? "on" : "off"} ${list(labels)}`] : [];
  });
  return clauses.length > 0 ? { cause: `You switched ${clauses.join(", and ")}.` } : undefined;
}

function toolsCause({ request }: Succession, { added, removed }: Finding): Cause {
  const namesIn = (pieces: Piece[]): string[] => pieces.flatMap(({ slot }) => slot ?? []);
  const [gained, lost] = [namesIn(added), namesIn(removed)];
  const servers = [...added, ...removed].filter(({ source }) => source.kind === "mcp");
  // A server may connect while any handler is being waited for, which is not that handler's doing.
  const arrived = namesIn(servers).filter((name) => gained.includes(name));
  const choices = (request.held?.toolChoices ?? []).filter(({ by, names }) =>
    names.some((name) => gained.includes(name) !== lost.includes(name) && !(by.event && arrived.includes(name))),
  );
  const details = Object.entries({
    added: gained.filter((name) => !lost.includes(name)),
    removed: lost.filter((name) => !gained.includes(name)),
    redefined: gained.filter((name) => lost.includes(name)),
  }).flatMap(([how, names]) => (names.length > 0 ? [`${list(names)} ${how}`] : []));
  const how = details.join("; ") || "their order";
  const { by } = choices.findLast((choice) => !choice.by.event) ?? choices.at(-1) ?? {};
  if (by) return handlerCause(by, `active tools: ${how}`);
  const whose =
    servers.length > 0 ? `tools of the MCP server ${list(servers.map(({ source }) => source.label))}` : "tools";
  return { cause: `The ${whose} changed: ${how}.` };
}

function promptCause({ added, removed }: Finding): Cause {
  const subjects: [SourceKind, string][] = [
    ["instructions", "The instructions changed"],
    ["skill", "The skills changed"],
    ["mcp", "The MCP servers changed"],
    ["extension", "An extension changed the system prompt"],
  ];
  const changed = [...added, ...removed].filter(({ text }) => text.trim() !== "");
  for (const [kind, subject] of subjects) {
    const labels = changed.flatMap(({ source }) => (source.kind === kind ? [source.label] : []));
    if (labels.length > 0) return { cause: `${subject}: ${list(labels)}.` };
  }
  return { cause: "The system prompt changed." };
}

function editCause({ between, request }: Succession): Cause {
  const edits = between.filter((entry) => entry.type === "context_edit");
  if (edits.some(({ replacement }) => contentText(replacement?.content ?? "").endsWith(TRIM_NOTE)))
    return { cause: "Pier shortened tool results, to fit the context window." };
  const proposed = (view: unknown): number => {
    const entries = fieldOf(view, "entries");
    return Array.isArray(entries) ? entries.filter((entry) => fieldOf(entry, "type") === "context_edit").length : 0;
  };
  const { by } = request.held?.edits.find(({ before, after }) => proposed(after) > proposed(before)) ?? {};
  return by ? handlerCause(by, REGION_WORDS.conversation) : { cause: "An earlier message was edited or removed." };
}
