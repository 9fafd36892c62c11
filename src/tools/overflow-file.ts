import { randomUUID } from "node:crypto";
import { closeSync, openSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { errorMessage } from "../base/errors.ts";
import { realLocation } from "../base/paths.ts";
import { formatSize } from "./truncate.ts";

/** A command that prints for ever must not fill the disk. */
const MAX_FILE_BYTES = 256 * 1024 ** 2;

export interface Overflow {
  fullOutputPath?: string;
  fullOutputError?: string;
}

/** Holds output that is too long for the model. Writes block, which keeps a fast command from filling memory. */
export class OverflowFile {
  readonly #path = join(tmpdir(), `pier-output-${randomUUID()}.log`);
  #descriptor: number | undefined;
  #bytes = 0;
  #error: string | undefined;

  get state(): Overflow {
    return this.#error === undefined ? { fullOutputPath: this.#path } : { fullOutputError: this.#error };
  }

  append(text: string): void {
    if (this.#error !== undefined) return;
    try {
      this.#bytes += Buffer.byteLength(text);
      if (this.#bytes > MAX_FILE_BYTES)
        throw new Error(`it is over ${formatSize(MAX_FILE_BYTES)}; its beginning is in ${this.#path}`);
      // Output may hold secrets, and the temporary folder is shared.
      this.#descriptor ??= openSync(this.#path, "wx", 0o600);
      writeFileSync(this.#descriptor, text);
    } catch (error) {
      this.#error = errorMessage(error);
    }
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}

export function describeOverflow({ fullOutputPath, fullOutputError }: Overflow): string {
  return fullOutputPath
    ? `The whole output is in ${fullOutputPath}`
    : `The whole output was not saved: ${fullOutputError}`;
}

/** Whether a real path is such a file. The model is told to read these, so that needs no approval. */
export function isOverflowFile(path: string): boolean {
  return /^pier-output-[\da-f-]{36}\.log$/.test(basename(path)) && dirname(path) === realLocation(tmpdir());
}
