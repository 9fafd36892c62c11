import { isDeepStrictEqual } from "node:util";
import {
  type Component,
  type OverlayHandle,
  type OverlayOptions,
  setCapabilities,
  sliceByColumn,
  type Terminal,
  visibleWidth,
} from "@earendil-works/pi-tui";
import { TuiBase } from "@earendil-works/pi-tui/dist/tui.js";
import { styledText } from "./escape-codes.ts";
import { FramePacer } from "./frame-pacer.ts";
import { limitLines } from "./line-limit.ts";

// pi-tui would otherwise go by the terminal that VS Code happened to be started from.
setCapabilities({ images: null, trueColor: true, hyperlinks: true });

export interface Picture {
  lines: string[];
  cursor?: { row: number; column: number };
  /** Some lines were too wide, and have been cut. */
  clipped: boolean;
}

export interface FrameTuiOptions {
  maxLines: number;
  onFrame: (picture: Picture) => void;
  /** Runs the components' code. It gives `undefined` when that throws. */
  attempt: <T>(run: () => T) => T | undefined;
  /** The components draw too much or too often. */
  onExcess: (error: Error) => void;
  /** The TUI that takes this one's overlays. Without it they are drawn here. */
  overlayHost?: () => FrameTui;
  /** An overlay that is drawn here came, went, or was hidden or shown. */
  onOverlaysChange?: () => void;
}

/**
 * pi-tui's focus, input and overlays, with whole frames for output instead of cursor movements. A page that was
 * rebuilt, resized or moved therefore needs nothing but the next frame.
 */
export class FrameTui extends TuiBase {
  readonly mode = "regular";
  /** The overlays that are drawn here, the oldest first. */
  readonly overlays = new Map<OverlayHandle, OverlayOptions>();
  readonly #options: FrameTuiOptions;
  readonly #terminal: PageTerminal;
  readonly #pacer: FramePacer;
  /** Known once it has been given an overlay. */
  #overlayHost: FrameTui | undefined;
  /** Nothing is drawn until a page asks for it. */
  #watched = false;
  #last: Picture | undefined;

  constructor(options: FrameTuiOptions) {
    const terminal = new PageTerminal();
    super(terminal, false);
    this.#options = options;
    this.#terminal = terminal;
    this.#pacer = new FramePacer(() => this.#draw(), options.onExcess);
    this.start();
  }

  /** A page shows this TUI at this size, and gets a frame at once. */
  watch(columns: number, rows: number): void {
    Object.assign(this.#terminal, { columns, rows });
    this.#watched = true;
    this.#last = undefined;
    this.#pacer.drawNow();
  }

  input(data: string): void {
    this.#options.attempt(() => this.#terminal.onInput?.(data));
  }

  /** Draws again because something changed that the components may show. */
  refresh(): void {
    this.#pacer.schedule();
  }

  /** Draws again without the components' caches, as after a change of theme. */
  restyle(): void {
    try {
      this.invalidate();
    } catch {
      // Many components in use leave `invalidate` out. They are drawn again all the same.
    }
    this.refresh();
  }

  dispose(): void {
    this.#pacer.dispose();
    this.stop();
  }

  override requestRender(): void {
    this.#pacer.request();
    // An overlay asks through the TUI that showed it.
    this.#overlayHost?.refresh();
  }

  override showOverlay(component: Component, options: OverlayOptions = {}): OverlayHandle {
    this.#overlayHost = this.#options.overlayHost?.();
    if (this.#overlayHost) return this.#overlayHost.showOverlay(component, options);
    const shown = super.showOverlay(component, { ...options, maxHeight: options.maxHeight ?? "100%" });
    const handle: OverlayHandle = {
      ...shown,
      hide: () => {
        shown.hide();
        if (this.overlays.delete(handle)) this.#options.onOverlaysChange?.();
      },
      setHidden: (hidden) => {
        shown.setHidden(hidden);
        this.#options.onOverlaysChange?.();
      },
    };
    this.overlays.set(handle, options);
    this.#options.onOverlaysChange?.();
    return handle;
  }

  override hideOverlay(): void {
    [...(this.#overlayHost ?? this).overlays.keys()].at(-1)?.hide();
  }

  override hasOverlay(): boolean {
    return this.#overlayHost?.hasOverlay() ?? super.hasOverlay();
  }

  /** The lines of every child and every overlay pass through here before any more work is spent on them. */
  protected override resolveFakeCursors(lines: readonly string[]): string[] {
    return super.resolveFakeCursors(limitLines(lines, this.#options.maxLines, this.#options.onExcess));
  }

  protected doRender(): void {
    this.#pacer.drawNow();
  }

  #draw(): boolean {
    if (!this.#watched) return true;
    const picture = this.#options.attempt(() => this.#compose());
    if (!picture || isDeepStrictEqual(picture, this.#last)) return false;
    this.#options.onFrame((this.#last = picture));
    return true;
  }

  #compose(): Picture {
    const { columns, rows } = this.#terminal;
    const own = this.children.flatMap((child) => this.resolveFakeCursors(child.render(columns)));
    const lines = this.compositeOverlays(own, columns, rows);
    const cursor = this.extractCursorPosition(lines, lines.length);
    return {
      lines: fitLines(lines, columns),
      cursor: cursor ? { row: cursor.row, column: cursor.col } : undefined,
      clipped: lines.some((line) => visibleWidth(line.trimEnd()) > columns),
    };
  }
}

/** Lines as a page may show them: styled text that is no wider than its place. */
export function fitLines(lines: readonly string[], columns: number): string[] {
  return lines
    .map(styledText)
    .map((line) => (visibleWidth(line) > columns ? sliceByColumn(line, 0, columns, true) : line));
}

const ignore = (): void => undefined;

/** A size and a source of keys. Output travels as frames, so what is written here has nowhere to go. */
class PageTerminal implements Terminal {
  columns = 80;
  rows = 24;
  readonly kittyProtocolActive = true;
  onInput: ((data: string) => void) | undefined;

  start(onInput: (data: string) => void): void {
    this.onInput = onInput;
  }

  stop(): void {
    this.onInput = undefined;
  }

  drainInput = (): Promise<void> => Promise.resolve();
  write = ignore;
  moveBy = ignore;
  hideCursor = ignore;
  showCursor = ignore;
  clearLine = ignore;
  clearFromCursor = ignore;
  clearScreen = ignore;
  setTitle = ignore;
  setProgress = ignore;
  setProgramStatus = ignore;
}
