import { decode as decodeJpeg } from "jpeg-js";
import { GifReader } from "omggif";
import { PNG } from "pngjs";
import type * as Api from "../../api/index.ts";
import { imageMimeType } from "../../tools/images.ts";

interface Pixels {
  width: number;
  height: number;
  data: Uint8Array;
}

const MAX_MEGAPIXELS = 100;

const DECODERS: Partial<Record<string, (bytes: Buffer) => Pixels>> = {
  "image/jpeg": (bytes) => decodeJpeg(bytes, { maxResolutionInMP: MAX_MEGAPIXELS }),
  "image/gif"(bytes) {
    const gif = new GifReader(bytes);
    const { width, height } = gif;
    if (width * height > MAX_MEGAPIXELS * 1e6) throw new RangeError("The image is too large.");
    const data = new Uint8Array(width * height * 4);
    gif.decodeAndBlitFrameRGBA(0, data);
    return { width, height, data };
  },
};

/** `null` is the API's answer for an image that cannot be converted. */
export const convertToPng: typeof Api.convertToPng = async (base64, mimeType) => {
  if (mimeType === "image/png") return { data: base64, mimeType };
  const bytes = Buffer.from(base64, "base64");
  try {
    const pixels = DECODERS[imageMimeType(bytes) ?? ""]?.(bytes);
    if (!pixels) return null;
    const png = new PNG({ width: pixels.width, height: pixels.height });
    png.data.set(pixels.data);
    return { data: PNG.sync.write(png).toString("base64"), mimeType: "image/png" };
  } catch {
    return null;
  }
};
