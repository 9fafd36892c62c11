/** JSON, a value to a line, between two programs. A line feed alone ends a line. */
import { errorMessage } from "./errors.ts";

/** Room for the largest image that a message may hold. */
const MAX_LINE_BYTES = 100_000_000;
const LINE_FEED = 0x0a;

export type Line = { value: unknown } | { flaw: string };

/** Passes over blank lines. One that is too long is reported as soon as that shows, and none of it is kept. */
export async function* readJsonLines(input: AsyncIterable<Buffer>, maxBytes = MAX_LINE_BYTES): AsyncGenerator<Line> {
  let pieces: Buffer[] = [];
  let size = 0;
  for await (const chunk of input) {
    for (let start = 0; start < chunk.length;) {
      const end = chunk.indexOf(LINE_FEED, start) + 1;
      const piece = chunk.subarray(start, end || undefined);
      const wasWithin = size <= maxBytes;
      start += piece.length;
      size += piece.length;
      if (size <= maxBytes) pieces.push(piece);
      else if (wasWithin) {
        pieces = [];
        yield { flaw: `the line is over the limit of ${maxBytes.toLocaleString("en")} bytes` };
      }
      if (!end) break;
      yield* parse(pieces);
      pieces = [];
      size = 0;
    }
  }
  yield* parse(pieces);
}

/** It drops a byte order mark. */
const decoder = new TextDecoder("utf-8", { fatal: true });

function parse(pieces: Buffer[]): Line[] {
  try {
    const text = decoder.decode(Buffer.concat(pieces));
    return text.trim() ? [{ value: JSON.parse(text) }] : [];
  } catch (error) {
    return [{ flaw: errorMessage(error) }];
  }
}

/** JSON allows U+2028 and U+2029 inside a string, and many a reader would end the line there. */
export const asLine = (json: string): string =>
  `${json.replace(/[\u2028\u2029]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`)}\n`;
