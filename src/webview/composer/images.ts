import { DRAFT_IMAGES, type DraftImage, IMAGE_TYPES, SET_DRAFT_IMAGES } from "../../protocol/draft.ts";
import { hostState, request, untilConnected } from "../page/host.ts";

const MAX_IMAGES = 20;
const MAX_FILE_MB = 50;
/** Providers refuse more, or scale it down at the user's cost. */
const MAX_EDGE = 2000;
const MAX_SENT_BYTES = 3_500_000;

/** Adds pasted or dropped files to the draft. Rejects, and adds none, if one cannot be sent. */
export async function addImages(files: File[]): Promise<void> {
  await untilConnected;
  if (hostState(DRAFT_IMAGES).length + files.length > MAX_IMAGES)
    throw new Error(`A message can have at most ${MAX_IMAGES} images.`);
  const images = await Promise.all(files.map(readImage));
  await request(SET_DRAFT_IMAGES, [...hostState(DRAFT_IMAGES), ...images]);
}

async function readImage(file: File): Promise<DraftImage> {
  if (!IMAGE_TYPES.some((type) => type === file.type))
    throw new Error(`${file.name} is not a PNG, JPEG, GIF or WebP image. Type @ to attach a file of the project.`);
  if (file.size > MAX_FILE_MB * 2 ** 20) throw new Error(`${file.name} is larger than ${MAX_FILE_MB} MB.`);
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error(`${file.name} is damaged, or is not an image.`);
  });
  const scale = Math.min(1, MAX_EDGE / Math.max(bitmap.width, bitmap.height));
  const blob = scale === 1 && file.size <= MAX_SENT_BYTES ? file : await shrink(bitmap, scale);
  bitmap.close();
  return { mimeType: blob.type, data: await toBase64(blob) };
}

async function shrink(bitmap: ImageBitmap, scale: number): Promise<Blob> {
  const canvas = new OffscreenCanvas(Math.ceil(bitmap.width * scale), Math.ceil(bitmap.height * scale));
  canvas.getContext("2d")?.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  const lossless = await canvas.convertToBlob();
  return lossless.size <= MAX_SENT_BYTES ? lossless : await canvas.convertToBlob({ type: "image/jpeg", quality: 0.8 });
}

function toBase64(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).replace(/^.*?,/, ""));
    reader.onerror = () => reject(new Error("The image could not be read."));
    reader.readAsDataURL(blob);
  });
}
