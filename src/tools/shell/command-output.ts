import { StringDecoder } from "node:string_decoder";
import { stripVTControlCharacters } from "node:util";
import type { TruncationResult } from "../../api/index.ts";
import { type Overflow, OverflowFile } from "../overflow-file.ts";
import { countLineBreaks, DEFAULT_MAX_BYTES, DEFAULT_MAX_LINES, lastBytes, truncateTail } from "../truncate.ts";

/** Programs that call the tool get far more than the model does. */
const KEPT_BYTES = 1024 ** 2;
/** A colour code that the next piece of output will complete. */
const UNFINISHED_ESCAPE = /\p{Cc}(?<![\t\n\r])(?:\[[\d;?]{0,32})?$/u;

/** Kept apart by `split`. */
const COLOUR_CODE = /(\p{Cc}(?<![\t\n\r])\[[\d;:]*m)/u;

const plainText = (raw: string): string => stripVTControlCharacters(raw).replace(/[^\P{Cc}\t\n]|[\uFFF9-\uFFFB]/gu, "");

/** A command's output as plain text: its end in memory and, once it is over the limits, all of it in a file. */
export class CommandOutput {
  readonly #decoder = new StringDecoder();
  readonly #onText: (text: string) => void;
  #unfinished = "";
  #tail = "";
  #coloured = "";
  #bytes = 0;
  #lineBreaks = 0;
  #lines = 0;
  #file: OverflowFile | undefined;
  #closed = false;

  constructor(onText: (text: string) => void = () => undefined) {
    this.#onText = onText;
  }

  readonly append = (data: Buffer): void => {
    // An extension's operations may go on sending after they have returned.
    if (this.#closed) return;
    const text = this.#unfinished + this.#decoder.write(data);
    this.#unfinished = UNFINISHED_ESCAPE.exec(text.slice(-40))?.[0] ?? "";
    this.#add(text.slice(0, text.length - this.#unfinished.length));
  };

  close(): void {
    this.#closed = true;
    this.#add(this.#decoder.end());
    this.#file?.close();
  }

  get overflow(): Overflow {
    return this.#file?.state ?? {};
  }

  /** The end that fits the model's limits, with the totals of the whole. */
  get shown(): TruncationResult {
    return { ...truncateTail(this.#tail), totalLines: this.#lines, totalBytes: this.#bytes };
  }

  /** For the chat to show: the output with its colours, if it has any and is short enough to be shown whole. */
  get colours(): { colouredOutput: string } | undefined {
    return !this.#file && this.#coloured !== this.#tail ? { colouredOutput: this.#coloured } : undefined;
  }

  get kept(): { output: string; truncated: boolean } {
    return { output: lastBytes(this.#tail, KEPT_BYTES), truncated: this.#bytes > KEPT_BYTES };
  }

  #add(raw: string): void {
    const text = plainText(raw);
    if (!this.#file && this.#coloured.length < KEPT_BYTES)
      this.#coloured += raw
        .split(COLOUR_CODE)
        .map((part, index) => (index % 2 ? part : plainText(part)))
        .join("");
    if (text === "") return;
    this.#tail += text;
    this.#bytes += Buffer.byteLength(text);
    this.#lineBreaks += countLineBreaks(text);
    this.#lines = this.#lineBreaks + (text.endsWith("\n") ? 0 : 1);
    if (this.#file) this.#file.append(text);
    else if (this.#bytes > DEFAULT_MAX_BYTES || this.#lines > DEFAULT_MAX_LINES) {
      this.#file = new OverflowFile();
      this.#file.append(this.#tail);
    }
    if (this.#tail.length > 2 * KEPT_BYTES) this.#tail = lastBytes(this.#tail, KEPT_BYTES);
    this.#onText(text);
  }
}
