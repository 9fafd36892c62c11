import { Text } from "@earendil-works/pi-tui";
import type { AgentToolResult, ToolRenderers } from "../../api/index.ts";
import { isJsonObject, type JsonObject } from "../../base/json-file.ts";
import { activeTheme as theme } from "../active-theme.ts";
import { getLanguageFromPath, highlightCode, paintText } from "../highlight.ts";
import { preview, renderDiff, textOf } from "../text.ts";

type Result = AgentToolResult<unknown>;
export type Slots = Required<Pick<ToolRenderers, "renderCall" | "renderResult">>;

interface Look {
  title: string;
  /** What the call is about. Arguments may be incomplete while they stream in. */
  subject(args: JsonObject): string;
  /** The lines of a successful result, when they are not simply its text. */
  body?(result: Result, args: JsonObject): string[];
  keep?: "start" | "end";
}

const text = (value: unknown): string => (typeof value === "string" ? value : "");
const path = (args: JsonObject): string => text(args.path);
const search = (args: JsonObject): string => `${text(args.pattern)} in ${path(args) || "."}`;
const code = (source: string, args: JsonObject): string[] =>
  highlightCode(source.trimEnd(), getLanguageFromPath(path(args)));
const plain = (result: Result): string[] => paintText(textOf(result.content).trimEnd(), "toolOutput").split("\n");

const LOOKS: Record<string, Look> = {
  read: {
    title: "read",
    subject: (args) => path(args) + lineRange(args),
    body: (result, args) => code(textOf(result.content), args),
  },
  write: { title: "write", subject: path, body: (_result, args) => code(text(args.content), args) },
  edit: {
    title: "edit",
    subject: path,
    body: (result) => {
      const diff = isJsonObject(result.details) ? text(result.details.diff) : "";
      return diff ? renderDiff(diff).split("\n") : plain(result);
    },
  },
  bash: { title: "$", subject: (args) => text(args.command), keep: "end" },
  grep: { title: "grep", subject: search },
  find: { title: "find", subject: search },
  ls: { title: "ls", subject: (args) => path(args) || "." },
};

function lineRange({ offset, limit }: JsonObject): string {
  if (typeof offset !== "number" && typeof limit !== "number") return "";
  const first = typeof offset === "number" ? offset : 1;
  return theme.fg("warning", typeof limit === "number" ? `:${first}-${first + limit - 1}` : `:${first}`);
}

function slotsOf(look: Look): Slots {
  const fields = (args: unknown): JsonObject => (isJsonObject(args) ? args : {});
  return {
    renderCall: (args) => {
      const title = theme.fg("toolTitle", theme.bold(look.title));
      return new Text(`${title} ${paintText(look.subject(fields(args)), "accent")}`, 0, 0);
    },
    renderResult: (result: Result, { expanded }, _theme, { args, isError }) => {
      const lines = isError
        ? paintText(textOf(result.content), "error").split("\n")
        : (look.body?.(result, fields(args)) ?? plain(result));
      return new Text(preview(lines, expanded, look.keep), 0, 0);
    },
  };
}

const BUILT_IN = new Map(Object.entries(LOOKS).map(([name, look]) => [name, slotsOf(look)]));

/** How a tool is drawn as terminal text when no extension says otherwise. Any other tool shows its name and text. */
export function builtInRenderers(name: string): Slots {
  return BUILT_IN.get(name) ?? slotsOf({ title: name, subject: () => "" });
}
