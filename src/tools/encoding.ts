import { isUtf8 } from "node:buffer";

export interface Encoding {
  name: "utf-8" | "utf-16le" | "utf-16be";
  hasMark: boolean;
}

/** Enough of a file to tell what kind it is. */
export const SNIFF_BYTES = 8000;

export const PLAIN_UTF8: Encoding = { name: "utf-8", hasMark: false };

/** Judges a file by its first bytes, and throws for one that is not text. */
export function detectEncoding(path: string, bytes: Uint8Array): Encoding {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return { name: "utf-16le", hasMark: true };
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return { name: "utf-16be", hasMark: true };
  if (bytes.subarray(0, SNIFF_BYTES).includes(0))
    throw new Error(`${path} is a binary file, and this tool works on text.`);
  return { name: "utf-8", hasMark: bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf };
}

/** The text without its byte order mark. Bytes that are not valid show as U+FFFD. */
export function decode(path: string, bytes: Uint8Array): string {
  return new TextDecoder(detectEncoding(path, bytes).name).decode(bytes);
}

export function encode(text: string, { name, hasMark }: Encoding): Buffer {
  const bytes = Buffer.from(hasMark ? `\uFEFF${text}` : text, name === "utf-8" ? "utf8" : "utf16le");
  return name === "utf-16be" ? bytes.swap16() : bytes;
}

/** The encoding to write a file back in. Throws if that would damage bytes that nobody meant to change. */
export function encodingToKeep(path: string, bytes: Buffer): Encoding {
  const encoding = detectEncoding(path, bytes);
  if (encoding.name === "utf-8" ? isUtf8(bytes) : encode(decode(path, bytes), encoding).equals(bytes)) return encoding;
  throw new Error(
    `${path} is not valid ${encoding.name.toUpperCase()}, so saving it would damage its other characters. It was not changed.`,
  );
}
