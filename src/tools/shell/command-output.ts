import { StringDecoder } from "node:string_decoder";
import type { TruncationResult } from "../../api/index.ts";
import { unstyled } from "../../terminal/escape-codes.ts";
import { type Overflow, OverflowFile } from "../overflow-file.ts";
import { countLineBreaks, DEFAULT_MAX_BYTES, DEFAULT_MAX_LINES, lastBytes, truncateTail } from "../truncate.ts";
import { EVERY_CODE, Screen, unfinishedCode, withoutCodes } from "./screen.ts";

/** Programs that call the tool get far more than the model does. */
const KEPT_BYTES = 1024 ** 2;

/**
 * A command's output as the plain text that a terminal would show: its end in memory and, once it is over the limits,
 * all of it in a file.
 */
export class CommandOutput {
  readonly #screen = new Screen();
  readonly #onText: (text: string) => void;
  readonly #maxBytes: number;
  #decoder = new StringDecoder();
  #unfinished = "";
  #coloured = "";
  /** This and the counts are of the text that has left the screen. */
  #tail = "";
  #bytes = 0;
  #lineBreaks = 0;
  #file: OverflowFile | undefined;
  #closed = false;

  /** `onText` gets each piece as it is printed, also one that is overwritten later. */
  constructor(onText: (text: string) => void = () => undefined, maxBytes = DEFAULT_MAX_BYTES) {
    this.#onText = onText;
    this.#maxBytes = maxBytes;
  }

  readonly append = (data: Buffer): void => {
    // An extension's operations may go on sending after they have returned.
    if (this.#closed) return;
    const text = this.#unfinished + this.#decoder.write(data);
    this.#unfinished = unfinishedCode(text);
    this.#print(text.slice(0, text.length - this.#unfinished.length));
  };

  /** Closes it, and gives the output that goes on from here, also in the middle of a character or a code. */
  cut(): CommandOutput {
    const rest = new CommandOutput(this.#onText, this.#maxBytes);
    [rest.#decoder, this.#decoder] = [this.#decoder, rest.#decoder];
    rest.#unfinished = this.#unfinished;
    this.close();
    return rest;
  }

  close(): void {
    this.#closed = true;
    this.#print(this.#decoder.end());
    this.#keep(this.#screen.close());
    this.#file?.close();
  }

  get overflow(): Overflow {
    return this.#file?.state ?? {};
  }

  /** The end that fits the model's limits, with the totals of the whole. */
  get shown(): TruncationResult {
    const onScreen = this.#screen.text;
    return {
      ...truncateTail(this.#tail + onScreen, { maxBytes: this.#maxBytes }),
      totalLines: this.#countLines(onScreen),
      totalBytes: this.#bytes + Buffer.byteLength(onScreen),
    };
  }

  /** For the chat to show: the output with its colours, if it has any, is shown whole and was not redrawn. */
  get colours(): { colouredOutput: string } | undefined {
    const text = this.#tail + this.#screen.text;
    const isUsable = !this.#file && this.#coloured !== text && unstyled(this.#coloured) === text;
    return isUsable ? { colouredOutput: this.#coloured } : undefined;
  }

  get kept(): { output: string; truncated: boolean } {
    return { output: lastBytes(this.#tail, KEPT_BYTES), truncated: this.#bytes > KEPT_BYTES };
  }

  #countLines(onScreen: string): number {
    const isLineOpen = /[^\n]/.test((onScreen || this.#tail).slice(-1));
    return this.#lineBreaks + countLineBreaks(onScreen) + Number(isLineOpen);
  }

  #print(raw: string): void {
    if (!this.#file && this.#coloured.length < KEPT_BYTES)
      this.#coloured += raw.replace(EVERY_CODE, (code) => (unstyled(code) === "" ? code : ""));
    this.#keep(this.#screen.write(raw));
    const text = withoutCodes(raw);
    if (text) this.#onText(text);
  }

  #keep(text: string): void {
    if (text === "") return;
    this.#tail += text;
    this.#bytes += Buffer.byteLength(text);
    this.#lineBreaks += countLineBreaks(text);
    if (this.#file) this.#file.append(text);
    else if (this.#bytes > this.#maxBytes || this.#countLines("") > DEFAULT_MAX_LINES) {
      this.#file = new OverflowFile();
      this.#file.append(this.#tail);
    }
    if (this.#tail.length > 2 * KEPT_BYTES) this.#tail = lastBytes(this.#tail, KEPT_BYTES);
  }
}
