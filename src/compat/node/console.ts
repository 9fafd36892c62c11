import { Console } from "node:console";
import { Writable } from "node:stream";
import { formatWithOptions } from "node:util";
import type { ExtensionScope, LogLevel } from "../scope.ts";
import { asModule } from "./overlay.ts";

/** A `console` that writes to the extension's log. */
export function createConsole({ log }: ExtensionScope): Console {
  const stream = (level: LogLevel): Writable =>
    new Writable({
      decodeStrings: false,
      write(text: string, _encoding, done) {
        log(level, text.replace(/\n$/, ""));
        done();
      },
    });
  return asModule(new Console({ stdout: stream("info"), stderr: stream("error"), colorMode: false }), {
    Console,
    warn: (...values: unknown[]) => log("warn", formatWithOptions({ colors: false }, ...values)),
  });
}
