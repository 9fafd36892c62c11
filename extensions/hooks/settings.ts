/** Reads the hooks out of Claude Code's settings files. */
import * as v from "valibot";
import { claudeUserSettings } from "../../src/approvals/claude-rules.ts";
import { errorMessage } from "../../src/base/errors.ts";
import { isJsonObject, type JsonObject, readJsonFile } from "../../src/base/json-file.ts";
import { type Variables, variablesOf } from "../other-agents/claude-settings.ts";
import type { Finding } from "../other-agents/sources.ts";
import { conditionOf, type Matcher, matcherOf } from "./matching.ts";

/** In the order in which they happen. */
const EVENTS = [
  "SessionStart",
  "UserPromptSubmit",
  "PreToolUse",
  "PostToolUse",
  "PostToolUseFailure",
  "SubagentStop",
  "Stop",
  "PreCompact",
  "PostCompact",
  "SessionEnd",
] as const;

const GROUP = v.object({ matcher: v.nullish(v.string(), ""), hooks: v.array(v.unknown()) });
const COMMAND = v.object({
  command: v.pipe(v.string(), v.nonEmpty()),
  args: v.optional(v.array(v.string())),
  timeout: v.optional(v.pipe(v.number(), v.gtValue(0)), 600),
  async: v.optional(v.boolean()),
  shell: v.optional(v.picklist(["bash", "powershell"])),
  if: v.optional(v.string()),
});

export interface Hook extends v.InferOutput<typeof COMMAND> {
  file: string;
  env: Variables;
  /** The part of `env` that the project sets. */
  projectEnv: Variables;
  event: (typeof EVENTS)[number];
  matcher: string;
  matches: Matcher;
  /** Its `if`, which narrows a tool's calls by their arguments. */
  holdsFor: ReturnType<typeof conditionOf>;
}

export const commandLine = ({ command, args = [] }: Hook): string => [command, ...args].join(" ");

export function readHooks(files: string[]): { hooks: Hook[]; disabled: Hook[]; faults: Finding[] } {
  const faults: Finding[] = [];
  /** A fault costs only the part that has it. */
  const attempt = <T>(path: string, item: string | undefined, read: () => T[]): T[] => {
    try {
      return read();
    } catch (error) {
      faults.push({ path, item, loaded: false, note: describe(error) });
      return [];
    }
  };
  const read = files.flatMap((file) => attempt(file, undefined, () => [{ file, settings: readJsonFile(file) }]));
  const own = read.filter(({ file }) => file === claudeUserSettings());
  const project = read.filter((one) => !own.includes(one));
  const variablesIn = (some: typeof read): Variables =>
    Object.fromEntries(some.flatMap(({ settings }) => Object.entries(variablesOf(settings))));

  const hooks = new Map<string, Hook>();
  const disabled: Hook[] = [];
  for (const { file, settings } of read) {
    // A project has no say over the user's own hooks, or it could switch off their guards.
    const isOwn = file === claudeUserSettings();
    const inEffect = isOwn ? own : read;
    const place = { file, env: variablesIn(inEffect), projectEnv: variablesIn(isOwn ? [] : project) };
    const readGroup = (event: string, group: unknown): Hook[] => {
      const { matcher, hooks: entries } = v.parse(GROUP, group);
      return entries.flatMap((entry) =>
        attempt(file, nameOf(event, entry), () => [{ ...place, ...hookOf(event, matcher, entry) }]),
      );
    };
    const found = attempt(file, undefined, () => eventsIn(settings)).flatMap(([event, groups]) =>
      [groups].flat().flatMap((group) => attempt(file, event, () => readGroup(event, group))),
    );
    const switches = inEffect.map((one) => one.settings.disableAllHooks);
    if (switches.findLast((value) => value !== undefined) === true) disabled.push(...found);
    else
      for (const hook of found) {
        // One that two files have runs once: the user's own, or else the later one.
        const key = JSON.stringify([hook.event, hook.matcher, hook.if, commandLine(hook)]);
        if (isOwn || hooks.get(key)?.file !== claudeUserSettings()) hooks.set(key, hook);
      }
  }
  const inOrder = [...hooks.values()].sort((one, other) => EVENTS.indexOf(one.event) - EVENTS.indexOf(other.event));
  return { hooks: inOrder, disabled, faults };
}

function eventsIn({ hooks = {} }: JsonObject): [string, unknown][] {
  if (!isJsonObject(hooks)) throw new Error('"hooks" must be an object, in { }');
  return Object.entries(hooks);
}

/** Without a reason against it, it is loaded. */
export function findingOn(hook: Hook, note?: string): Finding {
  return { path: hook.file, item: `${hook.event}: ${commandLine(hook)}`, loaded: note === undefined, note };
}

function hookOf(written: string, matcher: string, entry: unknown): Omit<Hook, "file" | "env" | "projectEnv"> {
  const event = EVENTS.find((known) => known === written);
  if (!event) throw new Error("Pier has no such event");
  const type = isJsonObject(entry) ? entry.type : undefined;
  if (typeof type === "string" && type !== "command") throw new Error(`Pier runs no hooks of the type "${type}"`);
  const fields = v.parse(COMMAND, entry);
  return { ...fields, event, matcher, matches: matcherOf(matcher), holdsFor: conditionOf(fields.if) };
}

const nameOf = (event: string, entry: unknown): string =>
  isJsonObject(entry) && typeof entry.command === "string" ? `${event}: ${entry.command}` : event;

function describe(error: unknown): string {
  if (!v.isValiError(error)) return errorMessage(error);
  const key = error.issues[0].path?.at(-1)?.key;
  return typeof key === "string" ? `its "${key}" is missing or not valid` : 'it must be a list of { "hooks": [ ] }';
}
