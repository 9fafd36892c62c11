/** The kernel tells only the program that it refused something, so Pier learns of it from that program's output. */
import { stripVTControlCharacters } from "node:util";

export const REFUSED = /read-only file system|EROFS|resource busy|EBUSY|not permitted|EPERM|permission denied|EACCES/i;
/** What a hidden folder holds seems not to exist. */
const MISSING = /no such file|ENOENT/i;
/** Only a program that ignores the proxy looks a name up itself. */
export const UNRESOLVED = /(?:getaddrinfo (?:EAI_AGAIN|ENOTFOUND)|could not resolve host(?:name)?:?) ([\w.-]+)/i;

const COMPLAINT = new RegExp([REFUSED, MISSING, UNRESOLVED].map(({ source }) => source).join("|"), "i");
const LONGEST_LINE = 2000;
const MOST_LINES = 500;

/** Returns a function to be fed with a command's output. */
export function listenForComplaints(onLine: (line: string) => void): (data: Buffer) => void {
  const heard = new Set<string>();
  let unfinished = "";
  return (data) => {
    if (heard.size >= MOST_LINES) return;
    const text = unfinished + data.toString();
    const end = text.lastIndexOf("\n") + 1;
    unfinished = text.slice(end).slice(-LONGEST_LINE);
    if (!COMPLAINT.test(text)) return;
    for (const line of text.slice(0, end).split("\n")) {
      if (line.length > LONGEST_LINE || heard.size >= MOST_LINES || heard.has(line) || !COMPLAINT.test(line)) continue;
      heard.add(line);
      onLine(stripVTControlCharacters(line));
    }
  };
}
