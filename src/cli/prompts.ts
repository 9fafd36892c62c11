import { readFileSync } from "node:fs";
import { extname, resolve } from "node:path";
import { text as readAll } from "node:stream/consumers";
import type { ImageContent } from "@earendil-works/pi-ai";
import { expandHome } from "../base/paths.ts";
import type { UserInput } from "../session/prompt/message-queue.ts";
import { diskFiles } from "../tools/disk-files.ts";
import { UsageError } from "./arguments.ts";

const IMAGE_TYPES: Partial<Record<string, string>> = {
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".gif": "image/gif",
  ".webp": "image/webp",
};

/** The messages to send. Standard input and `@file` arguments go before the text of the first. */
export async function gatherPrompts(words: readonly string[]): Promise<UserInput[]> {
  const isFile = (word: string): boolean => /^@[^\n]+$/.test(word);
  const [first = "", ...others] = words.filter((word) => !isFile(word));
  const parts = [process.stdin.isTTY ? "" : (await readAll(process.stdin)).trim()];
  const images: ImageContent[] = [];
  for (const word of words.filter(isFile)) {
    const path = resolve(expandHome(word.slice(1)));
    const mimeType = IMAGE_TYPES[extname(path).toLowerCase()];
    if (mimeType) images.push({ type: "image", mimeType, data: readFileSync(path, "base64") });
    else parts.push(await quoteFile(path));
  }
  const text = [...parts, first].filter(Boolean).join("\n\n");
  if (text === "" && images.length === 0)
    throw new UsageError('There is no prompt. Give one, as in: pier -p "Explain this project".');
  return [{ text, images: images.length > 0 ? images : undefined }, ...others.map((other) => ({ text: other }))];
}

async function quoteFile(path: string): Promise<string> {
  const file = await diskFiles.read(path);
  if (!file) throw new UsageError(`There is no file ${path}. To begin a prompt with @, put a space before it.`);
  return `<file name=${JSON.stringify(path)}>\n${file.text}\n</file>`;
}
