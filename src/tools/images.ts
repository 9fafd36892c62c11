import { formatSize } from "./truncate.ts";

// The strictest provider's limits. An image over them would stay in the history and fail every later request.
const MAX_IMAGE_BYTES = 3.75 * 1024 ** 2;
const MAX_IMAGE_SIDE = 8000;

const SIGNATURES: [mimeType: string, hex: RegExp][] = [
  ["image/png", /^89504e470d0a1a0a/],
  ["image/jpeg", /^ffd8ff/],
  ["image/gif", /^474946383[79]61/],
  ["image/webp", /^52494646.{8}57454250/],
];

/** The type of an image that models accept, judged by its first bytes and not by its name. */
export function imageMimeType(head: Buffer): string | undefined {
  const hex = head.toString("hex", 0, 12);
  return SIGNATURES.find(([, signature]) => signature.test(hex))?.[0];
}

/** The image in base64. Throws for one that a provider would reject. */
export async function encodeImage(path: string, bytes: Buffer, mimeType: string): Promise<string> {
  const tooLarge = (limit: string): Error =>
    new Error(`The image ${path} is over ${limit}. Make a smaller copy and read that.`);
  if (bytes.length > MAX_IMAGE_BYTES) throw tooLarge(formatSize(MAX_IMAGE_BYTES));
  const data = bytes.toString("base64");
  const { getImageDimensions } = await import("@earendil-works/pi-tui");
  const size = getImageDimensions(data, mimeType);
  if (size && Math.max(size.widthPx, size.heightPx) > MAX_IMAGE_SIDE)
    throw tooLarge(`${MAX_IMAGE_SIDE} pixels on one side`);
  return data;
}
