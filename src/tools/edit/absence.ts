import { truncateLine } from "../truncate.ts";
import type { Replacement } from "./replacements.ts";
import type { SearchedFile } from "./searched-file.ts";
import { sharedEnds } from "./shared-ends.ts";

const LINES_QUOTED = 12;
const LINE_QUOTED = 200;

/** Why `oldText` was not found, and what to send instead. `quote` allows a pass over the file to find out. */
export function explainAbsence(file: SearchedFile, edit: Replacement, quote: boolean): string {
  const { oldText, newText } = edit;
  if (oldText === "")
    return "is empty. To insert, replace a neighbouring line with itself and the new text. To replace the whole file, use write.";
  if (quote && oldText.includes("\\n") && file.find(oldText.replaceAll("\\n", "\n"), 1).length > 0)
    return "has a backslash and an n where the file has a line break. Send real line breaks, in newText too.";
  const nearest = quote ? file.nearest(oldText, LINES_QUOTED) : undefined;
  if (!nearest) return "is not in the file. Read the file and copy the text from it.";
  const text = nearest.lines.map((line) => truncateLine(line, LINE_QUOTED).text).join("\n");
  const isMade = newText.trim() !== "" && text.trim() === newText.trim();
  const place = `The nearest text is at line ${nearest.line}:\n${text}`;
  if (isMade) return `is not in the file, but newText already is. ${place}`;
  const retry = sameChangeIn(nearest.lines, edit);
  const advice =
    retry && file.find(retry.oldText, 2).length === 1
      ? `\nIf that is the place, this edit makes your change there: ${JSON.stringify(retry)}`
      : "";
  return `is not in the file. ${place}${advice}`;
}

/** A model that misremembers the text around a change sends it again and again, but it copies a corrected edit. */
function sameChangeIn(lines: string[], { oldText, newText }: Replacement): Replacement | undefined {
  const [from, to] = differingWords(oldText, newText);
  const holders = lines.filter((line) => from !== "" && line.includes(from)).map((line) => line.trim());
  const [line = ""] = holders;
  const parts = line.split(from);
  if (holders.length !== 1 || parts.length !== 2 || line.length > LINE_QUOTED) return undefined;
  return { oldText: line, newText: parts.join(to) };
}

/** What is left of two texts without the words and signs that they begin and end with alike. */
function differingWords(before: string, after: string): [string, string] {
  const [from = [], to = []] = [before, after].map((text): string[] => text.match(/[\p{L}\p{N}_]+|[^]/gu) ?? []);
  const { head, tail } = sharedEnds(from, to);
  return [from.slice(head, from.length - tail).join(""), to.slice(head, to.length - tail).join("")];
}
