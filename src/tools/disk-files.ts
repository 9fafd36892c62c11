import { constants, type Stats } from "node:fs";
import { access, open, readFile, readlink, stat } from "node:fs/promises";
import { errorCode } from "../base/errors.ts";
import { writeFileAtomically } from "../base/files.ts";
import { decode, encode, encodingToKeep, PLAIN_UTF8 } from "./encoding.ts";
import type { FileAccess } from "./environment.ts";
import { formatSize } from "./truncate.ts";

/** A larger file can be read in pages, but not changed. */
export const MAX_TEXT_FILE_BYTES = 10 * 1024 ** 2;

export const diskFiles: FileAccess = {
  async read(path) {
    const file = await load(path);
    return file && { text: decode(path, file.bytes) };
  },

  async write(path, text, base) {
    const file = await load(path);
    if ((file && decode(path, file.bytes)) !== base?.text) {
      throw new Error(`${path} changed in the meantime, so nothing was written. Read it again and redo the change.`);
    }
    if (file) await access(path, constants.W_OK).catch(() => Promise.reject(new Error(`${path} is read-only.`)));
    else await refuseBrokenLink(path);
    const bytes = encode(text, file ? encodingToKeep(path, file.bytes) : PLAIN_UTF8);
    await (file && !isReplaceable(file.stats) ? overwrite(path, bytes) : writeFileAtomically(path, bytes));
  },
};

/** `undefined` if nothing is there. Throws for a folder, and for a pipe or device, whose reading might never end. */
export async function statFile(path: string): Promise<Stats | undefined> {
  const stats = await stat(path).catch((error: unknown) => {
    if (errorCode(error) === "ENOENT") return undefined;
    throw error;
  });
  if (!stats || stats.isFile()) return stats;
  throw new Error(`${path} is ${stats.isDirectory() ? "a folder" : "a device, pipe or socket"}, not a file.`);
}

async function load(path: string): Promise<{ stats: Stats; bytes: Buffer } | undefined> {
  const stats = await statFile(path);
  if (stats && stats.size > MAX_TEXT_FILE_BYTES) {
    throw new Error(
      `${path} is too large to change: ${formatSize(stats.size)}, and the limit is ${formatSize(MAX_TEXT_FILE_BYTES)}.`,
    );
  }
  return stats && { stats, bytes: await readFile(path) };
}

/** Replacing the link would lose it, and following it would write somewhere that was not approved. */
async function refuseBrokenLink(path: string): Promise<void> {
  const target = await readlink(path).catch(() => undefined);
  if (target !== undefined)
    throw new Error(`${path} is a link to ${target}, which does not exist. Write that file instead.`);
}

/** A new file put in its place would have neither its other names nor its owner. */
function isReplaceable({ nlink, uid }: Stats): boolean {
  return nlink <= 1 && uid === (process.getuid?.() ?? uid);
}

async function overwrite(path: string, bytes: Buffer): Promise<void> {
  // Not emptied first, to keep the moment in which it is incomplete as short as can be.
  const file = await open(path, "r+");
  try {
    await file.writeFile(bytes);
    await file.truncate(bytes.length);
    await file.sync();
  } finally {
    await file.close();
  }
}
