/* oxlint-disable no-control-regex -- escape codes are this file's subject */

/** How far back the cursor can go. Earlier lines have scrolled out, and are final. */
const ROWS = 100;
/** The same within a line, so that output without line breaks does not pile up here. */
const COLUMNS = 8192;
/** The furthest that one code moves the cursor, since the gap is filled with spaces. */
const MAX_STEP = 500;

/** A control sequence, a control string, any other escape, or a control character. Kept apart by `split`. */
const CONTROL_CODE =
  /(\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]_P^X][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[ -/]*[0-~]?|[\0-\x08\x0b-\x1f\x7f-\x9f\uFFF9-\uFFFB])/;
export const EVERY_CODE = new RegExp(CONTROL_CODE, "g");
const UNFINISHED_CODE = /\x1b(?:\[[0-?]*[ -/]*|[\]_P^X][^\x07\x1b\n]*\x1b?|[ -/]*)$/;
const LONGEST_CODE = 4096;

export const withoutCodes = (text: string): string => text.replace(EVERY_CODE, "");

/** The escape code at the end of `text` that the next piece of output will complete, if any. */
export const unfinishedCode = (text: string): string => UNFINISHED_CODE.exec(text.slice(-LONGEST_CODE))?.[0] ?? "";

/**
 * As much of a terminal as it takes to redraw a progress display in place. A full emulator would wrap long lines and
 * turn tabs into spaces, and the model copies such text into its edits.
 */
export class Screen {
  #lines = [""];
  #row = 0;
  #column = 0;
  #saved = { row: 0, column: 0 };
  #scrolledOut = "";

  /** What can still be overwritten. */
  get text(): string {
    return this.#lines.join("\n");
  }

  /** Takes output that ends in no unfinished code, and returns the text that has become final. */
  write(output: string): string {
    for (const [index, part] of output.split(CONTROL_CODE).entries()) {
      if (index % 2) this.#obey(part);
      else if (part) this.#print(part);
    }
    this.#scroll(this.#top);
    const final = this.#scrolledOut;
    this.#scrolledOut = "";
    return final;
  }

  get #top(): number {
    return Math.max(0, this.#lines.length - ROWS);
  }

  get #line(): string {
    return this.#lines[this.#row] ?? "";
  }

  #print(text: string): void {
    for (const [index, piece] of text.split("\n").entries()) {
      if (index > 0) this.#moveTo(this.#row + 1, 0);
      if (piece) this.#overwrite(this.#column, piece);
      this.#column += piece.length;
      if (this.#column > COLUMNS && this.#row === this.#lines.length - 1) {
        this.#scroll(this.#row);
        this.#scrolledOut += this.#line;
        this.#lines = [""];
        this.#column = 0;
      }
    }
  }

  #overwrite(column: number, text: string): void {
    const line = this.#line;
    if (column === line.length) return void (this.#lines[this.#row] = line + text);
    // Half of a surrogate pair is not valid text.
    const before = line.slice(0, column).replace(/[\uD800-\uDBFF]$/, " ");
    const after = line.slice(column + text.length).replace(/^[\uDC00-\uDFFF]/, " ");
    this.#lines[this.#row] = before.padEnd(column) + text + after;
  }

  #obey(code: string): void {
    const [row, column] = [this.#row, this.#column];
    if (code === "\r") return this.#moveTo(row, 0);
    if (code === "\b") return this.#moveTo(row, column - 1);
    if (code === "\x1bM") return this.#moveTo(row - 1, column);
    if (code === "\x1b7" || code === "\x1b[s") return void (this.#saved = { row, column });
    if (code === "\x1b8" || code === "\x1b[u") return this.#moveTo(this.#saved.row, this.#saved.column);
    if (code === "\x1bc") return ["\x1b[H", "\x1b[J"].forEach((step) => this.#obey(step));

    const [, first, second, command = ""] = /^\x1b\[(\d*)(?:;(\d*))?([A-HJKf])$/.exec(code) ?? [];
    const steps = (digits = ""): number => Math.min(Number(digits) || 1, MAX_STEP);
    const count = steps(first);
    const below = Math.min(row + count, this.#top + ROWS - 1);
    switch (command) {
      case "A":
        return this.#moveTo(row - count, column);
      case "B":
        return this.#moveTo(below, column);
      case "C":
        return this.#moveTo(row, Math.min(column + count, COLUMNS));
      case "D":
        return this.#moveTo(row, column - count);
      case "E":
        return this.#moveTo(below, 0);
      case "F":
        return this.#moveTo(row - count, 0);
      case "G":
        return this.#moveTo(row, count - 1);
      case "H":
      case "f":
        return this.#moveTo(this.#top + Math.min(count, ROWS) - 1, steps(second) - 1);
      case "J":
        return this.#eraseScreen(Number(first));
      case "K":
        return this.#eraseLine(Number(first));
    }
  }

  /** 0 erases from the cursor on, 1 up to the cursor, and 2 everything. */
  #eraseLine(part: number): void {
    if (part === 1) this.#overwrite(0, " ".repeat(Math.min(this.#column + 1, this.#line.length)));
    else this.#lines[this.#row] = part === 0 ? this.#line.slice(0, this.#column).replace(/[\uD800-\uDBFF]$/, "") : "";
  }

  #eraseScreen(part: number): void {
    // 3 is for the lines that have scrolled out.
    if (part > 2) return;
    this.#scroll(this.#top);
    this.#eraseLine(part);
    if (part !== 0) this.#lines.fill("", 0, this.#row);
    if (part !== 1) this.#lines.length = this.#row + 1;
  }

  #moveTo(row: number, column: number): void {
    this.#row = Math.max(row, this.#top);
    this.#column = Math.max(column, 0);
    while (this.#lines.length <= this.#row) this.#lines.push("");
  }

  #scroll(rows: number): void {
    if (rows === 0) return;
    this.#scrolledOut += `${this.#lines.splice(0, rows).join("\n")}\n`;
    this.#row -= rows;
    this.#saved.row -= rows;
  }

  /** Everything that is left, without the empty lines below the cursor that an erased display leaves behind. */
  close(): string {
    while (this.#lines.length > this.#row + 1 && this.#lines.at(-1) === "") this.#lines.pop();
    const { text } = this;
    this.#lines = [""];
    this.#row = 0;
    return text;
  }
}
