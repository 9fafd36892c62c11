import type { ITheme, Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import { type Frame, FRAME, SURFACE_ACTION, SURFACE_INPUT, WATCH_SURFACE } from "../../protocol/surfaces.ts";
import { onSignal, request } from "../page/host.ts";
import { isWebLink } from "./ansi.ts";
import { columnsIn, screenFont } from "./cells.ts";
import { encodeKey, isTyping, keyIdsOf } from "./keys.ts";
import { type Palette, palette } from "./palette.ts";
import { newlySelected } from "./selection.ts";
import type * as Xterm from "./xterm.ts";

/** Hides the cursor, turns off wrapping, and marks pasted text as such. */
const SET_UP = "\x1b[?25l\x1b[?7l\x1b[?2004h";
const END_OF_LINE = "\x1b[0m\x1b]8;;\x07";
/** Shown around a selection, for a title above it or a description below. */
const CONTEXT_ROWS = 3;
const CLOSE_KEY = "shift+escape";
/** The command palette and the clipboard stay VS Code's. */
const EDITOR_KEYS = [
  "f1",
  "ctrl+shift+p",
  "shift+super+p",
  "ctrl+v",
  "ctrl+shift+v",
  "shift+insert",
  "super+v",
  "super+c",
];

/** Shows a surface's frames in an xterm, and sends it the keys. The xterm is as tall as the frame. */
export class XtermView {
  readonly #id: string;
  readonly #viewport: HTMLElement;
  readonly #terminal: Terminal;
  readonly #cleanups: (() => void)[];
  readonly #pressed = new Set<string>();
  #lines: readonly string[] = [];
  #last: Frame = { lines: [] };
  #isAfterKey = false;
  #size = "";

  constructor(xterm: typeof Xterm, id: string, viewport: HTMLElement) {
    this.#id = id;
    this.#viewport = viewport;
    const terminal = (this.#terminal = new xterm.Terminal({
      ...screenFont(),
      rows: 1,
      scrollback: 0,
      allowProposedApi: true,
      drawBoldTextInBrightColors: false,
      linkHandler: { activate: (_event, target) => openLink(target) },
    }));
    terminal.loadAddon(new xterm.Unicode11Addon());
    terminal.unicode.activeVersion = "11";
    terminal.open(viewport);
    terminal.write(SET_UP);
    // Typed text takes xterm's own path, which knows dead keys and input methods.
    terminal.onData((data) => this.#send(data));
    terminal.attachCustomKeyEventHandler((event) => this.#onKey(event));
    // Without scrollback xterm would turn the wheel into arrow keys.
    terminal.attachCustomWheelEventHandler(() => false);

    const restyle = (): void => void (terminal.options.theme = themeOf(palette.get()));
    const observer = new ResizeObserver(() => this.#measure());
    restyle();
    for (const element of [viewport, document.documentElement]) observer.observe(element);
    this.#cleanups = [
      palette.subscribe(restyle),
      onSignal(FRAME, ({ id: target, frame }) => target === id && frame && this.#show(frame)),
      () => observer.disconnect(),
    ];
  }

  focus(): void {
    this.#terminal.focus();
  }

  dispose(): void {
    for (const cleanUp of this.#cleanups) cleanUp();
    this.#terminal.dispose();
  }

  get #cell(): { width: number; height: number } {
    const { cols, rows, element } = this.#terminal;
    const { width = 0, height = 0 } = element?.querySelector(".xterm-screen")?.getBoundingClientRect() ?? {};
    return { width: width / cols, height: height / rows };
  }

  #measure(): void {
    const { clientWidth, clientHeight } = this.#viewport;
    const cell = this.#cell;
    if (clientWidth === 0 || cell.height === 0) return;
    // In the chat the viewport grows with the frame, up to a limit. In a tab it has a size of its own.
    const height = parseFloat(getComputedStyle(this.#viewport).maxHeight) || clientHeight;
    const columns = Math.min(columnsIn(clientWidth), Math.max(2, Math.floor(clientWidth / cell.width)));
    const rows = Math.max(1, Math.floor(height / cell.height));
    if (this.#size === `${columns}x${rows}`) return;
    this.#size = `${columns}x${rows}`;
    this.#terminal.resize(columns, this.#terminal.rows);
    this.#lines = [];
    void request(WATCH_SURFACE, { id: this.#id, columns, rows });
  }

  #show(frame: Frame): void {
    const { lines, cursor } = frame;
    const terminal = this.#terminal;
    const rows = lines.length > 0 ? lines : [""];
    const known = rows.length === terminal.rows ? this.#lines : [];
    terminal.resize(terminal.cols, rows.length);
    const changes = rows.map((line, row) =>
      line === known[row] ? "" : `\x1b[${row + 1}H\x1b[2K${line}${END_OF_LINE}`,
    );
    terminal.write(`${changes.join("")}\x1b[${(cursor?.row ?? 0) + 1};${(cursor?.column ?? 0) + 1}H`);
    this.#lines = rows;
    this.#follow(frame);
  }

  /** Keeps in view what the user is moving, and otherwise leaves the scrolling to them. */
  #follow(frame: Frame): void {
    const { lines, cursor } = frame;
    const last = this.#last;
    const hasMoved = cursor && (cursor.row !== last.cursor?.row || cursor.column !== last.cursor.column);
    const row = hasMoved ? cursor.row : newlySelected(last.lines, lines, this.#isAfterKey);
    if (row !== undefined) this.#scrollTo(row);
    this.#last = frame;
    this.#isAfterKey = false;
  }

  #scrollTo(row: number): void {
    const { scrollTop, clientHeight } = this.#viewport;
    const { height } = this.#cell;
    const margin = Math.min(CONTEXT_ROWS * height, (clientHeight - height) / 2);
    const [top, bottom] = [row * height - margin, (row + 1) * height + margin];
    this.#viewport.scrollTop = Math.min(top, Math.max(scrollTop, bottom - clientHeight));
  }

  /** True leaves the event to xterm. */
  #onKey(event: KeyboardEvent): boolean {
    if (event.type === "keyup") {
      // The release of the Enter that opened this screen is none of its business.
      if (this.#pressed.delete(event.code)) this.#send(encodeKey(event, true));
      return true;
    }
    if (event.type !== "keydown" || event.isComposing || event.key === "Process" || event.key === "Dead") return true;
    const [key = ""] = keyIdsOf(event);
    if (EDITOR_KEYS.includes(key) || (key === "ctrl+c" && this.#terminal.hasSelection())) return false;
    this.#pressed.add(event.code);
    if (isTyping(event)) return true;
    const data = encodeKey(event);
    if (data === undefined) return true;
    event.preventDefault();
    event.stopPropagation();
    if (key === CLOSE_KEY) void request(SURFACE_ACTION, { id: this.#id, action: "close" });
    else this.#send(data);
    return false;
  }

  #send(data: string | undefined): void {
    if (!data) return;
    this.#isAfterKey = true;
    void request(SURFACE_INPUT, { id: this.#id, data });
  }
}

const COLOR_NAMES = ["Black", "Red", "Green", "Yellow", "Blue", "Magenta", "Cyan", "White"];

function themeOf(colors: Palette | undefined): ITheme {
  if (!colors) return {};
  const { foreground, background, selection, palette: entries } = colors;
  const names = [...COLOR_NAMES.map((name) => name.toLowerCase()), ...COLOR_NAMES.map((name) => `bright${name}`)];
  const named = Object.fromEntries(names.map((name, index) => [name, entries[index]]));
  return {
    ...named,
    foreground,
    background,
    selectionBackground: selection,
    extendedAnsi: entries.slice(names.length),
  };
}

/** VS Code opens what is clicked in a webview, after asking about a site that it does not know. */
function openLink(target: string): void {
  if (!isWebLink(target)) return;
  const anchor = document.body.appendChild(Object.assign(document.createElement("a"), { href: target }));
  anchor.click();
  anchor.remove();
}
