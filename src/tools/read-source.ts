import { closeSync, createReadStream, openSync, readSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import type { ReadOperations } from "../api/index.ts";
import { refuseHugeImage } from "../images/limits.ts";
import { imageMimeType } from "../images/mime-type.ts";
import { MAX_TEXT_FILE_BYTES, statFile } from "./disk-files.ts";
import { decode, detectEncoding, SNIFF_BYTES } from "./encoding.ts";
import type { FileAccess } from "./environment.ts";
import { MAX_DOCUMENT_BYTES, MB } from "./formats/limits.ts";
import { isNotebook } from "./formats/notebooks.ts";
import { describeEntries, describeMissing } from "./near-paths.ts";
import { formatSize } from "./truncate.ts";

export type TextChunks = AsyncIterable<string> | Iterable<string>;

export type DocumentSource = { pdf: Buffer } | { notebook: string; lacksUnsaved?: boolean };

/** What the read tool found at a path. It has a `text` if it is a file that the other tools can change. */
export type ReadSource = { image: Buffer } | DocumentSource | { chunks: TextChunks; text?: string };

export async function openLocal(cwd: string, path: string, files: FileAccess): Promise<ReadSource> {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`${path} is a folder, and read takes one file. The folder ${await describeEntries(path)}`);
  const stats = statFile(path);
  const head = stats && firstBytesOf(path);
  if (head && imageMimeType(head)) {
    refuseHugeImage(stats.size);
    return { image: await readFile(path) };
  }
  if (head && (isPdf(path, head) || (isNotebook(path) && stats.size > MAX_TEXT_FILE_BYTES))) {
    refuseHugeDocument(path, stats.size);
    return documentOf(path, await readFile(path));
  }
  // Too large to be open for editing, but a log or a command's saved output can still be read in pages.
  if (stats && stats.size > MAX_TEXT_FILE_BYTES) return { chunks: decodeStream(path, createReadStream(path)) };
  const file = await files.read(path);
  if (!file) throw new Error(await describeMissing(cwd, path));
  // A notebook that was only just created is an empty file.
  if (isNotebook(path) && file.text.trim()) return { notebook: file.text, lacksUnsaved: file.lacksUnsaved };
  return { chunks: [file.text], text: file.text };
}

export async function openThrough(path: string, operations: ReadOperations, signal?: AbortSignal): Promise<ReadSource> {
  await operations.access(path);
  if (await operations.detectImageMimeType?.(path)) return { image: await operations.readFile(path) };
  const stream = operations.createReadStream?.(path, { signal });
  return { chunks: stream ? decodeStream(path, stream) : [decode(path, await operations.readFile(path))] };
}

/** By its name too, so that a damaged one is called that. */
const isPdf = (path: string, head: Buffer): boolean =>
  head.toString("latin1", 0, 5) === "%PDF-" || /\.pdf$/i.test(path);

const documentOf = (path: string, bytes: Buffer): DocumentSource =>
  isNotebook(path) ? { notebook: decode(path, bytes) } : { pdf: bytes };

function refuseHugeDocument(path: string, size: number): void {
  if (size > MAX_DOCUMENT_BYTES)
    throw new Error(
      `${path} is too large to read: ${formatSize(size)}, and the limit is ${MAX_DOCUMENT_BYTES / MB}MB.`,
    );
}

function firstBytesOf(path: string): Buffer {
  const [file, bytes] = [openSync(path, "r"), Buffer.alloc(SNIFF_BYTES)];
  try {
    return bytes.subarray(0, readSync(file, bytes));
  } finally {
    closeSync(file);
  }
}

async function* decodeStream(path: string, stream: AsyncIterable<Uint8Array>): AsyncIterable<string> {
  let decoder: TextDecoder | undefined;
  for await (const bytes of stream) {
    decoder ??= new TextDecoder(detectEncoding(path, bytes).name);
    yield decoder.decode(bytes, { stream: true });
  }
  if (decoder) yield decoder.decode();
}
