/* oxlint-disable no-control-regex -- extensions write escape codes here */
import { Writable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import type { ExtensionScope, LogLevel } from "../scope.ts";

/** A request to the terminal: its number, and what follows. */
const REQUEST = /\x1b\](\d+);([^\x07\x1b]*)(?:\x07|\x1b\\)/g;

/**
 * Standard output or error for one extension. Text goes to its log. Of what a terminal would be asked, copying and
 * notifications are done in Pier's way.
 */
export function createOutput(scope: ExtensionScope, level: LogLevel): NodeJS.WritableStream {
  const stream = new Writable({
    write(chunk: Buffer, _encoding, done) {
      const written = chunk.toString();
      for (const [, code, text = ""] of written.matchAll(REQUEST)) serve(scope, Number(code), text);
      const text = stripVTControlCharacters(written.replace(REQUEST, "")).replaceAll("\x07", "").trimEnd();
      if (text) scope.log(level, text);
      done();
    },
  });
  return Object.assign(stream, { columns: 80, rows: 24 });
}

function serve({ host, extension, session }: ExtensionScope, code: number, text: string): void {
  const [first, ...rest] = text.split(";");
  const notify = (message: string): void => {
    if (message && !extension.isDiscarded) session()?.runner.createContext(extension).ui.notify(message);
  };
  if (code === 52 && rest[0] !== "?") void host.writeClipboard?.(Buffer.from(rest.join(""), "base64").toString());
  else if (code === 777 && first === "notify") notify(rest.filter(Boolean).join(": "));
  else if (code === 99 && !first?.includes("d=0")) notify(rest.join(";"));
  // With a number first, 9 means something else, such as progress.
  else if (code === 9 && !/^\d+$/.test(first ?? "")) notify(text);
}
