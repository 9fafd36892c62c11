/** What extensions draw. Lines are terminal text: they may hold colour codes and links, and nothing else is obeyed. */
import * as v from "valibot";
import type { Request, Signal, State } from "./channel.ts";

export interface Frame {
  lines: readonly string[];
  /** Where an input method puts its window. */
  cursor?: { row: number; column: number };
  /** How a row of the transcript is framed. Without it the row draws its own frame. */
  shell?: "pending" | "success" | "error";
}

/** Places for styled text. */
export type AreaPlace = "header" | "aboveEditor" | "belowEditor" | "footer";

export type Surface = { id: string; source: string } & (
  | { place: AreaPlace; /** Fixed text. Without it, frames come once the surface is watched. */ lines?: string[] }
  | { place: "editor" }
  | {
      place: "screen";
      /** It is shown in a tab of its own, and the chat only points there. */
      inTab: boolean;
      /** An overlay needs a whole screen, so it cannot move into the chat. */
      overlay: boolean;
      takesFocus: boolean;
    }
);

export const SURFACES: State<Surface[]> = { name: "surfaces", initial: [] };

const cells = v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(2000));

/** Asks for a surface's frames at a size, or changes the size. */
export const WATCH_SURFACE: Request<{ id: string; columns: number; rows: number }> = {
  name: "watchSurface",
  params: v.object({ id: v.string(), columns: cells, rows: cells }),
};

/** `null` says that no extension draws this row after all. */
export const FRAME: Signal<{ id: string; frame: Frame | null }> = { name: "frame" };

/** Keys or pasted text, as a terminal would send them. */
export const SURFACE_INPUT: Request<{ id: string; data: string }> = {
  name: "surfaceInput",
  params: v.object({ id: v.string(), data: v.string() }),
};

const SURFACE_ACTIONS = ["close", "openInTab", "moveToChat"] as const;
export type SurfaceAction = (typeof SURFACE_ACTIONS)[number];

export const SURFACE_ACTION: Request<{ id: string; action: SurfaceAction }> = {
  name: "surfaceAction",
  params: v.object({ id: v.string(), action: v.picklist(SURFACE_ACTIONS) }),
};

const color = v.pipe(v.string(), v.regex(/^#[\da-f]{6}$/));

/** The VS Code theme's colours, sent at the start and when the theme changes. */
export const SCREEN_COLORS: Request<{ foreground: string; background: string; palette: string[] }> = {
  name: "screenColors",
  params: v.object({ foreground: color, background: color, palette: v.array(color) }),
};

/** Which rows of the transcript extensions may want to draw, so that the page asks about no others. */
export interface Renderers {
  /** Differs for each set of extensions and each theme. */
  revision: number;
  tools: string[] | "any";
  messages: string[];
  entries: string[];
  markdown: string[];
}

export const RENDERERS: State<Renderers> = {
  name: "renderers",
  initial: { revision: 0, tools: [], messages: [], entries: [], markdown: [] },
};

export interface RowWatch {
  /** Chosen by the page, and named in the row's frames. */
  id: string;
  /** A tool call, or a history entry that is a custom message or a custom entry. */
  target: { kind: "tool" | "entry"; id: string };
  columns: number;
  expanded: boolean;
}

export const WATCH_ROW: Request<RowWatch> = {
  name: "watchRow",
  params: v.object({
    id: v.string(),
    target: v.object({ kind: v.picklist(["tool", "entry"]), id: v.string() }),
    columns: cells,
    expanded: v.boolean(),
  }),
};

export const UNWATCH_ROW: Request<{ id: string }> = { name: "unwatchRow", params: v.object({ id: v.string() }) };

const MARKDOWN_TYPES = ["user", "assistant", "assistant-thinking", "custom", "summary"] as const;

export interface MarkdownOrigin {
  messageType: (typeof MARKDOWN_TYPES)[number];
  isStreaming: boolean;
  /** The id of the history entry, once there is one. */
  messageId?: string;
}

export const TRANSFORM_MARKDOWN: Request<MarkdownOrigin & { markdown: string; availableWidth: number }, string> = {
  name: "transformMarkdown",
  params: v.object({
    markdown: v.string(),
    messageType: v.picklist(MARKDOWN_TYPES),
    isStreaming: v.boolean(),
    messageId: v.optional(v.string()),
    availableWidth: cells,
  }),
};

/** What extensions changed about the line that shows while the agent works, and about folded thinking. */
export interface Working {
  message?: string;
  hidden?: boolean;
  indicator?: { frames?: string[]; intervalMs?: number };
  thinkingLabel?: string;
}

export const WORKING: State<Working> = { name: "working", initial: {} };
