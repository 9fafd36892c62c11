import { readFileSync, statSync } from "node:fs";
import { extname, resolve } from "node:path";
import { addAbortSignal } from "node:stream";
import { text as readAll } from "node:stream/consumers";
import type { ImageContent } from "@earendil-works/pi-ai";
import { expandPath } from "../base/paths.ts";
import type { UserInput } from "../session/prompt/message-queue.ts";
import { diskFiles } from "../tools/disk-files.ts";
import { findLookalike } from "../tools/lookalike.ts";
import { UsageError } from "./parser.ts";
import { printNotice } from "./host.ts";

const INPUT_NOTICE_AFTER_MS = 2_000;

const IMAGE_TYPES: Partial<Record<string, string>> = {
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".gif": "image/gif",
  ".webp": "image/webp",
};

/** The messages to send. Standard input and `@file` arguments go before the text of the first. */
export async function gatherPrompts(words: readonly string[], signal: AbortSignal): Promise<UserInput[]> {
  const isFile = (word: string): boolean => /^@[^\n]+$/.test(word);
  const [first = "", ...others] = words.filter((word) => !isFile(word));
  const parts = [process.stdin.isTTY ? "" : (await readStandardInput(signal)).trim()];
  if (signal.aborted) return [];
  const images: ImageContent[] = [];
  for (const word of words.filter(isFile)) {
    const path = findLookalike(resolve(expandPath(word.slice(1))));
    requireFile(path);
    const mimeType = IMAGE_TYPES[extname(path).toLowerCase()];
    if (mimeType) images.push({ type: "image", mimeType, data: readFileSync(path, "base64") });
    else parts.push(await quoteFile(path));
  }
  const text = [...parts, first].filter(Boolean).join("\n\n");
  if (text === "" && images.length === 0)
    throw new UsageError('There is no prompt. Give one, as in: pier -p "Explain this project".');
  return [{ text, images: images.length > 0 ? images : undefined }, ...others.map((other) => ({ text: other }))];
}

/** Whoever started Pier may have left the pipe open with nothing to send, and that looks the same as a slow sender. */
async function readStandardInput(signal: AbortSignal): Promise<string> {
  const notice = "Waiting for standard input to end. If there is none to send, close it, as with < /dev/null.";
  const timer = setTimeout(printNotice, INPUT_NOTICE_AFTER_MS, notice);
  try {
    return await readAll(addAbortSignal(signal, process.stdin));
  } catch (error) {
    if (signal.aborted) return "";
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

const noFile = (path: string): UsageError =>
  new UsageError(`There is no file ${path}. To begin a prompt with @, put a space before it.`);

function requireFile(path: string): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw noFile(path);
  if (stats.isDirectory()) throw new UsageError(`${path} is a folder, and @ takes a file.`);
}

async function quoteFile(path: string): Promise<string> {
  const file = await diskFiles.read(path);
  if (!file) throw noFile(path);
  return `<file name=${JSON.stringify(path)}>\n${file.text}\n</file>`;
}
