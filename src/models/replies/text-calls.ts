/** Reads the tool calls that a model wrote as text, which happens when its server does not parse them. */
import { parseJsonWithRepair, parseToolCallArguments, type Tool, type ToolCall } from "@earendil-works/pi-ai";
import { isJsonObject } from "../../base/json-file.ts";
import { unquoted } from "./quoting.ts";

/** A call with an `argumentsError` does not run: that text is its result. */
export type TextCall = Pick<ToolCall, "name" | "arguments" | "argumentsError">;

export interface TextCalls {
  /** What the reply says besides. */
  text: string;
  calls: TextCall[];
}

type Tools = readonly Pick<Tool, "name" | "parameters">[];
type Read<T> = { value: T; rest: string };

/** How Hermes, Qwen and SmolLM, Mistral, Llama and Claude begin a call. */
const WRAPPER = /<tool_calls?>|\[TOOL_CALLS\]|<\|python_tag\|>|<function_calls>/;
const OPENING = new RegExp(`${WRAPPER.source}|<function=`);
const LEADING_WRAPPER = new RegExp(`^(?:${WRAPPER.source})\\s*`);
const LEADING_OPENING = new RegExp(`^(?:${OPENING.source})`);
/** What may lie between calls. */
const BETWEEN = /^(?:[\s,;}\]]|<\/(?:tool_calls?|function)>)*/;
const CALL_FIELDS = new Set(["name", "arguments", "parameters", "id", "type"]);

const UNREADABLE = "This call could not be read, so nothing ran. Make it again, with valid JSON for its arguments.";
const AMID_TEXT =
  "This call stands in the middle of your text, so nothing ran. To make it, end your reply with it. To only show it, put it in a code block.";

/** Undefined if the reply attempts no call. Markup that it quotes or explains is not an attempt. */
export function readTextCalls(reply: string, tools: Tools): TextCalls | undefined {
  const whole = reply.trim();
  const fenced = /^```\w*\s([^]*)```$/.exec(whole)?.[1]?.trim();
  const alone = fenced === undefined || fenced.includes("\n```") ? whole : fenced;
  if (/^(?:\[\s*)?\{/.test(alone)) return readBare(alone, tools);
  const text = LEADING_OPENING.test(alone) ? alone : whole;

  let readUpTo = 0;
  for (const start of unquoted(text, OPENING)) {
    if (start < readUpTo) continue;
    const [before, markup] = [text.slice(0, start), text.slice(start)];
    const startsLine = start === 0 || text[start - 1] === "\n";
    const body = markup.replace(LEADING_WRAPPER, "");
    const looksLikeCall = /^(?:\[\s*)?\{|^<function=[\w.-]+>\s*[<{]/.test(body);
    if (!looksLikeCall && !(startsLine && /^\S+(?:\r?\n|$)|<\/\w+>$/.test(markup))) continue;

    const read = readMarked(markup, tools);
    if (!read) {
      if (startsLine || isLastLine(markup)) return { text: before.trim(), calls: [failed(markup, UNREADABLE)] };
      // What follows may be a part of this broken call, so none of it can be trusted as a call of its own.
      return undefined;
    }
    const { value: calls, rest } = read;
    if (rest === "") return { text: before.trim(), calls };
    readUpTo = text.length - rest.length;
    const endsLine = /\n\s*$/.test(text.slice(Math.max(start, readUpTo - 80), readUpTo));
    if (!startsLine || !endsLine) continue;
    const [another] = unquoted(rest, OPENING);
    if (start === 0 && another === undefined) return { text: rest, calls };
    return { text, calls: [failed(markup, AMID_TEXT, false)] };
  }
  return undefined;
}

/** Whether broken markup within a line ends the reply, rather than being a part of a sentence. */
const isLastLine = (markup: string): boolean => /<\/\w+>$/.test(markup) || !/<\/\w+>|[.!?]$/.test(markup);

/** JSON with no markup is a call only if it names a tool and says nothing else. */
function readBare(text: string, tools: Tools): TextCalls | undefined {
  const exists = ({ name }: { name: string }): boolean => tools.some((tool) => tool.name === name);
  const read = readMarked(text, tools, true);
  if (read) return read.rest === "" && read.value.every(exists) ? { text: "", calls: read.value } : undefined;
  const name = /^[[\s]*\{\s*["']name["']\s*:\s*["']([^"']+)["']\s*,\s*["']arguments["']/.exec(text)?.[1];
  return name && exists({ name }) ? { text: "", calls: [failed(text, UNREADABLE)] } : undefined;
}

/** The calls at the start of `text`, or undefined if any of them is broken. */
function readMarked(text: string, tools: Tools, strict = false): Read<TextCall[]> | undefined {
  const calls: TextCall[] = [];
  let rest = text;
  do {
    const body = rest.replace(LEADING_WRAPPER, "");
    const read = body.startsWith("<function=") ? readFunction(body, tools) : readJsonCalls(body, strict);
    if (!read) return undefined;
    calls.push(...read.value);
    rest = read.rest.replace(BETWEEN, "");
  } while (LEADING_OPENING.test(rest) || rest.startsWith("{"));
  // A quotation mark that was not escaped ends the JSON early, and leaves the remainder of the call here.
  return /^[^<]*<\/tool_call>/.test(rest) || rest.startsWith('"') ? undefined : { value: calls, rest };
}

function readJsonCalls(text: string, strict: boolean): Read<TextCall[]> | undefined {
  const json = readJson(text);
  const calls = [json?.value].flat().map((value) => toCall(value, strict));
  return json && calls.length > 0 && calls.every((call) => call !== undefined)
    ? { value: calls, rest: json.rest }
    : undefined;
}

function toCall(value: unknown, strict: boolean): TextCall | undefined {
  if (!isJsonObject(value)) return undefined;
  if (isJsonObject(value.function)) return toCall(value.function, strict);
  const { name, ...others } = value;
  const given = others.arguments ?? others.parameters;
  if (typeof name !== "string") return undefined;
  if (strict && (given === undefined || Object.keys(value).some((key) => !CALL_FIELDS.has(key)))) return undefined;
  return { name, ...parseToolCallArguments(typeof given === "string" ? given : JSON.stringify(given ?? others)) };
}

/**
 * The object or array at the start of `text`. Repairs only what cannot change a value: trailing commas, raw line
 * breaks, and brackets that are missing before a later bracket or the closing tag. JSON that merely stops was cut off.
 */
function readJson(text: string): Read<unknown> | undefined {
  if (!/^[[{]/.test(text)) return undefined;
  const open: string[] = [];
  let json = "";
  for (const { 0: token, index } of text.matchAll(/"[^"\\]*(?:\\[^][^"\\]*)*"?|<\/tool_call>|,\s*[}\]]|[^]/g)) {
    const bracket = /^(?:,\s*)?([}\]])$/.exec(token)?.[1];
    if (token === "</tool_call>") json += open.splice(0).reverse().join("");
    else if (!bracket) json += token;
    else if (open.includes(bracket)) json += open.splice(open.lastIndexOf(bracket)).reverse().join("");
    if (token === "{" || token === "[") open.push(token === "{" ? "}" : "]");
    if (open.length > 0) continue;
    try {
      return { value: parseJsonWithRepair(json), rest: text.slice(index + token.length) };
    } catch {
      return undefined;
    }
  }
  return undefined;
}

/** `<function=name>`, then Qwen's `<parameter=key>` elements or Llama's JSON. */
function readFunction(text: string, tools: Tools): Read<TextCall[]> | undefined {
  const [head, name] = /^<function=([\w.-]+)>\s*/.exec(text) ?? [];
  if (!head || !name) return undefined;
  const json = readJson(text.slice(head.length));
  if (json) return { value: [{ name, ...parseToolCallArguments(JSON.stringify(json.value)) }], rest: json.rest };

  const schema: unknown = tools.find((tool) => tool.name === name)?.parameters;
  const properties = isJsonObject(schema) && isJsonObject(schema.properties) ? schema.properties : {};
  const elements = /<parameter=([\w.-]+)>(?:\r?\n)?([^]*?)(?:\r?\n)?<\/parameter>\s*(?=<parameter=|<\/function>)/gy;
  const entries: [string, unknown][] = [];
  let end = head.length;
  for (const [element, key = "", value = ""] of text.slice(end).matchAll(elements)) {
    // An element that was left open has swallowed the next one.
    if (/^<parameter=/m.test(value)) return undefined;
    entries.push([key, typed(value, properties[key])]);
    end += element.length;
  }
  if (!text.startsWith("</function>", end)) return undefined;
  return { value: [{ name, arguments: Object.fromEntries(entries) as TextCall["arguments"] }], rest: text.slice(end) };
}

/** Every value is written as text, so only the tool's schema tells `1` from `"1"`. */
function typed(value: string, schema: unknown): unknown {
  if (!isJsonObject(schema) || schema.type === "string") return value;
  try {
    return parseJsonWithRepair(value);
  } catch {
    return value;
  }
}

function failed(markup: string, reason: string, quote = true): TextCall {
  const name = /(?:["']name["']\s*:\s*["']|<function=|name=")([\w.-]+)/.exec(markup)?.[1] ?? "";
  return { name, arguments: {}, argumentsError: quote ? `${reason} You wrote:\n${markup.slice(0, 1000)}` : reason };
}
