import { truncateLine } from "../truncate.ts";
import { tidyPath } from "./ripgrep.ts";

/** ripgrep sends base64 for what is not valid UTF-8. */
type Data = { text: string } | { bytes: string };

type Message =
  | { type: "match" | "context"; data: { path: Data; lines: Data; line_number: number } }
  | { type: "begin" | "end" | "summary" };

export interface FoundLine {
  path: string;
  number: number;
  isMatch: boolean;
  text: string;
  wasTruncated: boolean;
}

interface Wanted {
  limit: number;
  context: number;
  includes(path: string): boolean;
}

/** Reads ripgrep's JSON up to the limit. `more` says that there was a match beyond it. */
export async function collectMatches(
  records: AsyncIterable<string>,
  wanted: Wanted,
): Promise<{ lines: FoundLine[]; more: boolean }> {
  const lines: FoundLine[] = [];
  let matches = 0;
  let more = false;
  for await (const record of records) {
    const line = parseLine(record);
    if (!line || !wanted.includes(line.path)) continue;
    more = line.isMatch && ++matches > wanted.limit;
    if (more) break;
    lines.push(line);
  }
  // What follows the last match's own context leads up to a match that is not shown.
  const last = lines.findLast((line) => line.isMatch);
  const end = lines.findLastIndex(({ path, number }) => path === last?.path && number <= last.number + wanted.context);
  // Files are searched in parallel, and arrive in any order.
  return { lines: lines.slice(0, end + 1).sort((a, b) => a.path.localeCompare(b.path, "en")), more };
}

function parseLine(record: string): FoundLine | undefined {
  const message = JSON.parse(record) as Message;
  if (message.type !== "match" && message.type !== "context") return undefined;
  const { path, lines, line_number: number } = message.data;
  const shown = truncateLine(textOf(lines).replace(/\r?\n$/, ""));
  return { path: tidyPath(textOf(path)), number, isMatch: message.type === "match", ...shown };
}

function textOf(data: Data): string {
  return "text" in data ? data.text : Buffer.from(data.bytes, "base64").toString();
}
