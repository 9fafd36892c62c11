/**
 * What Pier takes from extension code, which nothing has type-checked. Results and the arguments of actions pass through
 * `accept` before they are stored, printed or sent, while it is still known whose they are.
 */
import * as v from "valibot";
import { abridged, errorMessage } from "../base/errors.ts";
import { storable } from "../base/storable.ts";
import { isSoundContent } from "../history/repair.ts";

/** About a million tokens, which is more than any model takes beside a conversation. */
export const MAX_MESSAGE_CHARS = 4_000_000;
const MAX_UPDATE_CHARS = 400_000;
const MAX_DATA_CHARS = 16_000_000;
/** As base64, the 50 MB that an image may have. */
const MAX_IMAGE_CHARS = 70_000_000;
const MAX_NAME_CHARS = 10_000;
const MAX_BLOCKS = 10_000;

export type Shape = v.GenericSchema;

/** The value in the form to keep. Throws, with the field and what is wrong with it, if it has another shape. */
export function accept<T>(shape: Shape, value: T, what = "The handler's result"): T {
  let flaw: string;
  try {
    const { success, output, issues } = v.safeParse(shape, value, { abortEarly: true, message: mustBe });
    if (success) return output as T;
    flaw = `${v.getDotPath(issues[0]) ?? "it"} ${issues[0].message}`;
  } catch (thrown) {
    flaw = `reading it failed: ${errorMessage(thrown)}`;
  }
  throw new Error(abridged(`${what} was refused: ${flaw}.`));
}

function mustBe({ expected, received, path }: v.BaseIssue<unknown>): string {
  return path?.at(-1)?.origin === "key" ? "is missing" : `must be ${expected}, not ${received.slice(0, 80)}`;
}

const over = (limit: number, unit = "characters"): string => `is over the limit of ${limit} ${unit}`;
const textUpTo = (limit: number) => v.pipe(v.string(), v.maxLength(limit, over(limit)));
const converted = <T>(convert: (value: unknown) => T) => v.pipe(v.unknown(), v.transform(convert));

// Values

export const name = textUpTo(MAX_NAME_CHARS);
export const label = v.nullish(name);
const text = textUpTo(MAX_MESSAGE_CHARS);

/** Anything of a bearable size. Cycles, BigInts and getters that throw are replaced by text. */
export const data = v.pipe(
  converted((value) => storable(value, MAX_DATA_CHARS)),
  v.check(({ isCut }) => !isCut, over(MAX_DATA_CHARS)),
  v.transform(({ value }) => value),
);

/** A tool has done its work by then, so data that is too large does not cost the model its answer. */
const toolData = converted((given) => {
  const { value, isCut } = storable(given, MAX_DATA_CHARS);
  return isCut ? { leftOut: `This ${over(MAX_DATA_CHARS)}.` } : value;
});

/** What goes to a provider as it is, where text in place of a part would not do. */
export const json = v.custom((value) => JSON.stringify(value) !== undefined, "cannot be written as JSON");

const count = v.nullish(v.number());
const counts = { input: count, output: count, cacheRead: count, cacheWrite: count };
const cost = v.nullish(v.looseObject({ ...counts, total: count }));
const usage = v.nullish(v.pipe(data, v.looseObject({ ...counts, totalTokens: count, cost })));

// Content

const image = v.objectWithRest({ type: v.literal("image"), data: textUpTo(MAX_IMAGE_CHARS), mimeType: name }, data);
export const images = v.array(image);
const numberAsText = converted((value) => (typeof value === "number" ? String(value) : value));

function blocks(words: v.GenericSchema<string, string>) {
  const textBlock = v.objectWithRest({ type: v.literal("text"), text: v.pipe(numberAsText, v.string(), words) }, data);
  return v.pipe(v.array(v.variant("type", [textBlock, image])), v.maxLength(MAX_BLOCKS, over(MAX_BLOCKS, "blocks")));
}

const messageBlocks = v.pipe(
  blocks(text),
  v.check(
    (all) => all.reduce((sum, block) => sum + (block.type === "text" ? block.text.length : 0), 0) <= MAX_MESSAGE_CHARS,
    over(MAX_MESSAGE_CHARS),
  ),
);
export const content = v.lazy((value) => (typeof value === "string" ? text : messageBlocks));

/** A message of any role, most often one of Pier's that a handler passes on. */
const message = v.pipe(
  v.looseObject({ role: v.string() }),
  v.forward(
    v.check(
      ({ role, content }) => content === undefined || isSoundContent(content, role),
      'must be text, or a list of whole blocks such as { type: "text", text }',
    ),
    ["content"],
  ),
);

// What tools give, and what actions are given

/** Its text may have any length: what does not fit the context goes to a file. */
export const toolResult = v.objectWithRest({ content: v.nullish(blocks(v.string())), usage }, toolData);
/** Of a long update, the end is the news. */
const latestText = v.pipe(
  v.string(),
  v.transform((all) => all.slice(-MAX_UPDATE_CHARS)),
);
export const toolUpdate = v.objectWithRest({ content: v.nullish(blocks(latestText), []), usage }, toolData);
export const customMessage = v.objectWithRest({ customType: v.optional(name), content: v.nullish(content) }, data);
export const loadout = v.nullish(
  v.looseObject({
    descriptions: v.nullish(v.record(name, v.optional(text))),
    hiddenDeclarations: v.nullish(v.array(name)),
  }),
);
export const usageRecord = v.objectWithRest({ usage }, data);

// What handlers return

export const input = v.looseObject({ text, images: v.nullish(images) });
export const runStart = v.looseObject({ message: v.nullish(customMessage), systemPrompt: v.nullish(text) });
export const context = v.looseObject({ messages: v.array(message) });
export const finishedMessage = v.looseObject({
  message: v.pipe(
    message,
    v.objectWithRest({ role: name, details: v.optional(toolData), content: v.optional(v.unknown()), usage }, data),
    v.check(({ content }) => !storable(content, MAX_IMAGE_CHARS).isCut, over(MAX_IMAGE_CHARS)),
  ),
});
/** A call stays blocked whatever the reason looks like. */
export const block = v.looseObject({ reason: v.nullish(converted((reason) => abridged(errorMessage(reason)))) });
export const shell = v.looseObject({ result: v.nullish(v.objectWithRest({ output: text }, data)) });

const summary = v.nullish(v.objectWithRest({ summary: text, tokensBefore: count, usage }, data));
export const compaction = v.looseObject({ compaction: summary });
export const navigation = v.looseObject({ summary, customInstructions: v.nullish(text), label });

const draft = v.objectWithRest(
  { type: name, customType: v.optional(name), content: v.nullish(content), summary: v.optional(text), usage },
  data,
);
export const proposal = v.looseObject({ entries: v.array(draft) });

const paths = v.nullish(v.array(name));
export const resources = v.looseObject({ skillPaths: paths, promptPaths: paths, themePaths: paths });

/** The value may be a key, so the error leaves it out. */
export function checkHeader(header: string, value: string | null): void {
  try {
    new Headers().set(header, value ?? "");
  } catch {
    throw new Error(`the header ${JSON.stringify(header)} holds a character that HTTP does not allow.`);
  }
}
