import type { AgentSession } from "../agent-session.ts";
import type { Source } from "./figures.ts";
import { fileSource, named, PIER, serverSource, toolSource } from "./sources.ts";

const SECTION = /^<([\w-]+)>\n[^]*?\n<\/\1>/gm;
const FILE = /^<file path=("(?:[^"\\\n]|\\["\\])*")>\n[^]*?\n<\/file>(?=\n<file path=|\n<\/project_context>)/gm;
const SKILL = /^ {2}<skill>\n *<name>(.*)<\/name>[^]*?<location>(.*)<\/location>\n {2}<\/skill>/gm;
const OWN_SECTIONS = ["tools", "rules", "project_context", "skills", "cwd", "model", "environment", "workspace"];

const unescapeXml = (text: string): string =>
  text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

/** Whose each line of a system prompt is. It reads the text, since that is all that a handler or the history gives. */
export function promptLines(session: AgentSession, text: string): { line: string; source: Source }[] {
  const spans = (pattern: RegExp, describe: (...groups: string[]) => Source) =>
    [...text.matchAll(pattern)].map(({ index, 0: { length }, 1: name = "", 2: second = "" }) => {
      return { start: index, end: index + length, name, source: describe(name, second) };
    });
  const custom = session.resources.systemPrompt ?? "";
  const start = text.indexOf(custom);
  // A later span is within an earlier one.
  const all = [
    ...spans(SECTION, sectionSource),
    ...spans(FILE, (path) => fileSource(session, JSON.parse(path) as string)),
    ...spans(SKILL, (name, path) => ({ kind: "skill", key: unescapeXml(path), label: unescapeXml(name) })),
    ...(start < 0
      ? []
      : [{ start, end: start + custom.length, name: "", source: named("instructions", "Your system prompt") }]),
  ];
  const guidelines = new Map(
    session.tools
      .describeAll()
      .flatMap(({ name, promptGuidelines = [] }) => promptGuidelines.map((rule) => [`- ${rule}`, name])),
  );

  let offset = 0;
  return (text ? text.split("\n") : []).map((line) => {
    const span = all.findLast(({ start, end }) => start <= offset && offset < end);
    offset += line.length + 1;
    const listed = /^- ([\w.-]+)/.exec(line)?.[1];
    if (span?.name === "mcp_servers" && listed) return { line, source: serverSource(session, listed) };
    const tool = span?.name === "tools" ? listed : span?.name === "rules" ? guidelines.get(line) : undefined;
    return { line, source: tool ? toolSource(session, tool) : (span?.source ?? PIER) };
  });
}

function sectionSource(name: string): Source {
  if (name === "addendum") return named("instructions", "Added to the system prompt");
  if (name === "mcp_servers") return { kind: "extension", key: "builtin:mcp", label: "mcp" };
  return OWN_SECTIONS.includes(name) ? PIER : named("extension", `Prompt section ${name}`);
}
