/** Many servers speak OpenAI's chat completions only roughly. This brings their chunks into the documented shape. */
import { parseToolCallArguments } from "@earendil-works/pi-ai";

interface CallDelta {
  index?: unknown;
  id?: string | number | null;
  function?: { name?: string | null; arguments?: unknown } | null;
}

interface Delta {
  content?: unknown;
  reasoning_content?: unknown;
  tool_calls?: CallDelta | (CallDelta | null)[] | null;
  function_call?: CallDelta["function"];
}

/** A call, or a piece of one, as the server labelled it. */
interface Piece {
  index: unknown;
  id: string;
  name: string;
  json: string;
}

/** Gives a function that repairs, in place, each chunk of one reply before pi-ai reads it. */
export function chunkRepairer(): (chunk: unknown) => void {
  const calls: Piece[] = [];
  return (chunk) => {
    const delta = (chunk as { choices?: ({ delta?: Delta | null } | null)[] | null } | null)?.choices?.[0]?.delta;
    if (!delta) return;
    if (typeof delta.content !== "string" && delta.content !== undefined) {
      delta.reasoning_content ??= textIn(delta.content, "thinking");
      delta.content = textIn(delta.content, "text");
    }
    const pieces = delta.tool_calls ?? (delta.function_call && { function: delta.function_call });
    if (pieces) delta.tool_calls = [pieces].flat().flatMap((piece) => (piece ? place(piece, calls) : []));
  };
}

/** Content may come as a number, a typed part, or a list of parts. */
function textIn(content: unknown, field: "text" | "thinking"): string {
  if (typeof content === "string" || typeof content === "number") return field === "text" ? String(content) : "";
  if (Array.isArray(content)) return content.map((part) => textIn(part, field)).join("");
  if (typeof content !== "object" || content === null) return "";
  if ("text" in content || "thinking" in content) return textIn(Reflect.get(content, field), "text");
  return field === "text" && Object.keys(content).length > 0 ? JSON.stringify(content) : "";
}

/** Gives the delta the index of the call that it belongs to, which is all that pi-ai then goes by. */
function place(delta: CallDelta, calls: Piece[]): CallDelta[] {
  const given = delta.function?.arguments ?? "";
  const json = typeof given === "string" ? given : JSON.stringify(given);
  const piece = { index: delta.index ?? undefined, id: String(delta.id ?? ""), name: delta.function?.name ?? "", json };
  const earlier = labelledAlike(piece, calls);
  const isAnother =
    !earlier || (piece.name !== "" && (differ(piece.id, earlier.id) || differ(piece.name, earlier.name)));
  // Some servers end by sending the whole call once more.
  if (!isAnother && json === earlier.json && isWhole(json)) return [];

  let call = earlier;
  let id = piece.id;
  if (!call || isAnother || (json.trimStart().startsWith("{") && isWhole(call.json))) {
    if (calls.some((other) => other.id === id)) id = "";
    call = { ...piece, name: piece.name || (earlier?.name ?? ""), json: "" };
    calls.push(call);
  }
  call.id ||= piece.id;
  call.name ||= piece.name;
  call.json += json;
  const repaired = delta.function && { function: { name: call.name, arguments: json } };
  return [{ ...delta, ...repaired, index: calls.lastIndexOf(call), id }];
}

function labelledAlike({ index, id, name }: Piece, calls: readonly Piece[]): Piece | undefined {
  const sameId = (call: Piece): boolean => id !== "" && call.id === id;
  if (index === undefined) return calls.findLast(sameId) ?? calls.at(-1);
  const sameIndex = calls.filter((call) => call.index === index);
  return sameIndex.findLast(sameId) ?? sameIndex.at(-1) ?? (name ? undefined : calls.findLast(sameId));
}

const differ = (one: string, other: string): boolean => one !== "" && other !== "" && one !== other;

const isWhole = (json: string): boolean => json.trimEnd().endsWith("}") && !parseToolCallArguments(json).argumentsError;
