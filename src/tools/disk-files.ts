import { constants, readFileSync, type Stats, statSync } from "node:fs";
import { access, readlink } from "node:fs/promises";
import { saveFile } from "../base/save-file.ts";
import { decode, encode, encodingToKeep, PLAIN_UTF8 } from "./encoding.ts";
import type { FileAccess } from "./environment.ts";
import { formatSize } from "./truncate.ts";

/** A larger file can be read in pages, but not changed. */
export const MAX_TEXT_FILE_BYTES = 10 * 1024 ** 2;

/** Turns a file's bytes into text and back. */
export interface Codec {
  decode(path: string, bytes: Buffer): Promise<string> | string;
  /** In the manner of `original`. Throws if that would damage bytes that nobody meant to change. */
  encode(path: string, text: string, original: Buffer | undefined): Promise<Uint8Array> | Uint8Array;
}

export const unicode: Codec = {
  decode,
  encode: (path, text, original) => encode(text, original ? encodingToKeep(path, original) : PLAIN_UTF8),
};

export const diskFiles = createDiskFiles(unicode);

export function createDiskFiles(codec: Codec): FileAccess {
  return {
    async read(path) {
      const bytes = loadBytes(path);
      return bytes && { text: await codec.decode(path, bytes) };
    },

    async write(path, text, base) {
      const original = loadBytes(path);
      if ((original && (await codec.decode(path, original))) !== base?.text) throw changedMeanwhile(path);
      // Saving the same text again would only wake build tools that watch the file.
      if (text === base?.text) return;
      if (original) await access(path, constants.W_OK).catch(() => Promise.reject(new Error(`${path} is read-only.`)));
      else await refuseBrokenLink(path);
      await saveFile(path, await codec.encode(path, text, original));
    },
  };
}

export function changedMeanwhile(path: string): Error {
  return new Error(`${path} changed in the meantime, so nothing was written. Read it again and redo the change.`);
}

/** `undefined` if nothing is there. Throws for a folder, and for a pipe or device, whose reading might never end. */
export function statFile(path: string): Stats | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats || stats.isFile()) return stats;
  throw new Error(`${path} is ${stats.isDirectory() ? "a folder" : "a device, pipe or socket"}, not a file.`);
}

/** Up to the limit, reading at once costs less than the four trips through the thread pool that `readFile` makes. */
export function loadBytes(path: string): Buffer | undefined {
  const stats = statFile(path);
  if (stats && stats.size > MAX_TEXT_FILE_BYTES) {
    throw new Error(
      `${path} is too large to change: ${formatSize(stats.size)}, and the limit is ${formatSize(MAX_TEXT_FILE_BYTES)}.`,
    );
  }
  return stats && readFileSync(path);
}

/** Replacing the link would lose it, and following it would write somewhere that was not approved. */
async function refuseBrokenLink(path: string): Promise<void> {
  const target = await readlink(path).catch(() => undefined);
  if (target !== undefined)
    throw new Error(`${path} is a link to ${target}, which does not exist. Write that file instead.`);
}
