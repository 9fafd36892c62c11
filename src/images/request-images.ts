import type { Api, ImageContent, Message, Model, TextContent } from "@earendil-works/pi-ai";
import type { ResizedImage, Settings } from "../api/index.ts";
import { errorMessage } from "../base/errors.ts";
import { fitImage, scalingNote } from "./fit-image.ts";
import { type ImageLimits, imageLimits, OUTER_LIMITS } from "./limits.ts";

type Part = TextContent | ImageContent;
type Checked = ResizedImage | { problem: string };

/** One image of a request: where it stands, and what goes in its place. */
interface Slot {
  /** Counts the replies before it. Providers join all that lies between two replies into one message. */
  turn: number;
  data: string;
  checked: Checked;
}

/** How the note in an image's place begins. */
export const IMAGE_LEFT_OUT = "[An image was left out";

/** llama.cpp and xAI read no WebP, Gemini no GIF, and OpenAI no GIF that moves. */
const UNIVERSAL_TYPES = ["image/png", "image/jpeg"];
/** Anthropic takes larger images only in a request with few. */
const FEW_IMAGES = 20;
const MAX_SIDE_AMONG_MANY = 2000;
/** The rest of a request's size is left for text. */
const IMAGES_SHARE = 0.75;

/**
 * The one point that every image passes on its way to a model. An image that a provider refuses would fail this request
 * and every later one, so each is fitted to the model or replaced by a note. The history keeps the originals.
 */
export class RequestImages {
  /** By limits and then by data. It holds the images of the last request alone. */
  #known = new Map<string, Map<string, Checked>>();

  /** After Stop it gives the messages back unchecked, since they will not be sent. */
  async prepare(messages: Message[], model: Model<Api>, settings: Settings, signal?: AbortSignal): Promise<Message[]> {
    // For a model that cannot see, pi-ai puts a note in each image's place.
    if (!model.input.includes("image") || !messages.some(hasImage)) return messages;

    const count = messages.flatMap(partsOf).filter(isImage).length;
    const limits = limitsFor(model, settings, count);
    const key = JSON.stringify(limits);
    const known = this.#known.get(key) ?? new Map<string, Checked>();
    this.#known = new Map([[key, known]]);
    const slots: Slot[] = [];
    let turn = 0;
    for (const message of messages) {
      if (message.role === "assistant") turn++;
      for (const { data } of partsOf(message).filter(isImage)) {
        const checked = known.get(data) ?? (await check(data, limits, signal));
        if (signal?.aborted) return messages;
        known.set(data, checked);
        slots.push({ turn, data, checked });
      }
    }
    this.#known.set(key, new Map(slots.map(({ data, checked }) => [data, checked])));
    leaveOutExcess(slots, model);

    const replacements = slots.map(({ checked }) => toParts(checked));
    const replace = (part: Part): Part[] => (isImage(part) ? (replacements.shift() ?? []) : [part]);
    return messages.map((message) =>
      hasImage(message) ? ({ ...message, content: partsOf(message).flatMap(replace) } as Message) : message,
    );
  }
}

function limitsFor({ inputLimits }: Model<Api>, settings: Settings, count: number): ImageLimits {
  const limits = imageLimits(settings.images?.autoResize === false ? OUTER_LIMITS : inputLimits?.images?.resize);
  const side = count > FEW_IMAGES ? MAX_SIDE_AMONG_MANY : Infinity;
  const [maxWidth, maxHeight] = [Math.min(limits.maxWidth, side), Math.min(limits.maxHeight, side)];
  return { ...limits, maxWidth, maxHeight, types: UNIVERSAL_TYPES };
}

async function check(data: string, limits: ImageLimits, signal: AbortSignal | undefined): Promise<Checked> {
  try {
    const image = await fitImage(Buffer.from(data, "base64"), limits, signal);
    // The history's own text, where it is the same, so that memory holds it once.
    return image.data === data ? { ...image, data } : image;
  } catch (error) {
    return { problem: errorMessage(error) };
  }
}

/**
 * When a request is full, its older images make way until it is half full. Dropping one for each that arrives would
 * change the start of every request, and lose the provider's cache each time.
 */
function leaveOutExcess(slots: readonly Slot[], { inputLimits }: Model<Api>): void {
  const { maxPerMessage = Infinity, maxPerRequest = Infinity } = inputLimits?.images ?? {};
  const maxBytes = (inputLimits?.maxRequestBytes ?? Infinity) * IMAGES_SHARE;
  const sent: { slot: Slot; bytes: number }[] = [];
  const isOver = (share: number): boolean =>
    sent.length > maxPerRequest * share || sent.reduce((sum, { bytes }) => sum + bytes, 0) > maxBytes * share;

  for (const slot of slots) {
    if ("problem" in slot.checked) continue;
    if (sent.filter((other) => other.slot.turn === slot.turn).length >= maxPerMessage) {
      slot.checked = { problem: `This model takes at most ${maxPerMessage} images at a time.` };
      continue;
    }
    sent.push({ slot, bytes: slot.checked.data.length });
    if (!isOver(1)) continue;
    // The images of this turn have not been seen yet, so they go only if they must.
    for (let [oldest] = sent; oldest && isOver(oldest.slot.turn === slot.turn ? 1 : 0.5); [oldest] = sent) {
      oldest.slot.checked = { problem: "The request had no room for it beside the newer images." };
      sent.shift();
    }
  }
}

function toParts(checked: Checked): Part[] {
  if ("problem" in checked) return [{ type: "text", text: `${IMAGE_LEFT_OUT}. ${checked.problem}]` }];
  const image: Part = { type: "image", mimeType: checked.mimeType, data: checked.data };
  const text = scalingNote(checked);
  return text ? [image, { type: "text", text }] : [image];
}

function partsOf(message: Message): Part[] {
  const canHoldImages = message.role === "user" || message.role === "toolResult";
  return canHoldImages && Array.isArray(message.content) ? message.content : [];
}

const isImage = (part: Part): part is ImageContent => part.type === "image";
const hasImage = (message: Message): boolean => partsOf(message).some(isImage);
