/** The conversation as the page shows it. The page holds a window of items around what is on screen, never all. */
import * as v from "valibot";
import type { Request, Signal, State } from "./channel.ts";
import type { Action, Note } from "./chat.ts";
import type { DraftImage } from "./draft.ts";

export interface UserItem {
  kind: "user";
  entryId: string;
  text: string;
  images: DraftImage[];
  attachments: { label: string; location?: FileLocation }[];
  /** The entries of this message and of its alternatives, in order, if it has any. */
  branches?: string[];
}

export interface ProseItem {
  kind: "reply" | "thinking";
  /** Markdown. */
  text: string;
  streaming: boolean;
  /** Absent until the reply is in the history. */
  entryId?: string;
}

export type ToolState = "pending" | "running" | "done" | "failed" | "blocked" | "denied" | "stopped";

/** The one line of a call. What it expands to is a `ToolDetail`. */
export interface ToolItem {
  kind: "tool";
  /** Absent for a command that the user ran with `!`. */
  toolCallId?: string;
  name: string;
  state: ToolState;
  /** The path, command or pattern. */
  subject: string;
  /** The file that the subject opens. */
  location?: FileLocation;
  /** A few words on the result, such as "3 matches". */
  outcome?: string;
  changes?: { added: number; removed: number };
  durationMs?: number;
  /** The last lines of output while it runs, or the reason once it has failed or was refused. */
  preview?: string;
  /** It expands to a sub-agent's chat. */
  isSubAgent?: boolean;
  blockedBy?: string;
  rewrittenBy?: string;
  /** What `pier.explainCall` takes to find the handlers that blocked or rewrote it. */
  address?: string;
  /** What `pier.neverAgain` takes, if the user denied it. A mode or a rule would deny it again anyway. */
  incident?: string;
  /** Changes whenever the detail does. */
  revision: number;
}

/** `customType` is an extension's. An entry has no text, and shows only if its extension draws it. */
export type CustomItem = { entryId: string; customType: string } & (
  { kind: "customMessage"; text: string; images: DraftImage[] } | { kind: "customEntry" }
);

export type ItemBody =
  | UserItem
  | ProseItem
  | ToolItem
  | CustomItem
  | { kind: "summary"; title: string; text: string }
  | { kind: "failure"; text: string; /** The provider's own words. */ detail: string; actions: Action[] }
  /** A remark such as "Stopped". */
  | { kind: "marker"; text: string }
  | Note;

export type Item = ItemBody & { id: string };

/** How the window differs from what the page was last told. */
export interface WindowChange {
  /** Present when items came or went. */
  window?: { ids: string[]; hasEarlier: boolean; hasLater: boolean };
  put?: Item[];
  /** Text for the end of a `ProseItem`, and what its other fields are afterwards. */
  append?: (Omit<ProseItem, "kind"> & { id: string })[];
  /** This is another conversation or branch, so the page goes to its end. */
  reset?: true;
}

export const WINDOW_CHANGED: Signal<WindowChange> = { name: "windowChanged" };

export type WindowMove =
  | { to: "start" | "end" }
  | { to: "item"; id: string }
  /** Keeps the items from `first` to `last` or the end, and adds more on one side. */
  | { to: "range"; first: string; last?: string; extend?: "earlier" | "later" };

export const MOVE_WINDOW: Request<WindowMove> = {
  name: "moveWindow",
  params: v.variant("to", [
    v.object({ to: v.picklist(["start", "end"]) }),
    v.object({ to: v.literal("item"), id: v.string() }),
    v.object({
      to: v.literal("range"),
      first: v.string(),
      last: v.optional(v.string()),
      extend: v.optional(v.picklist(["earlier", "later"])),
    }),
  ]),
};

export interface FileLocation {
  path: string;
  /** Counted from 1. */
  line?: number;
  column?: number;
}

export type ToolSection =
  | { type: "code"; text: string; language?: string; label?: string }
  /** A unified patch. */
  | { type: "diff"; text: string }
  /** May hold a terminal's colour codes. */
  | { type: "output"; text: string }
  | { type: "hits"; hits: (FileLocation & { label: string; text?: string; isContext?: boolean })[] }
  /** What a sub-agent was asked, did and said. */
  | { type: "chat"; items: Item[] }
  | { type: "image"; image: DraftImage }
  | { type: "remark"; text: string; location?: FileLocation };

export type ToolDetail = ToolSection[];

export const GET_TOOL_DETAIL: Request<{ id: string }, ToolDetail> = {
  name: "getToolDetail",
  params: v.object({ id: v.string() }),
};

/** Whether tool calls are open, unless the user has opened or closed one since. */
export const TOOLS_EXPANDED: State<boolean> = { name: "toolsExpanded", initial: false };

/** Searches the whole branch, and gives the items that match with how often each does. */
export const FIND: Request<{ query: string }, { id: string; count: number }[]> = {
  name: "find",
  params: v.object({ query: v.string() }),
};

/** Goes to an item, opens it and marks it. It follows the change that says which conversation this is. */
export const REVEAL_ITEM: Signal<{ id: string }> = { name: "revealItem" };

export const OPEN_FIND: Signal<undefined> = { name: "openFind" };

/** For a screen reader. */
export const ANNOUNCE: Signal<string> = { name: "announce" };

const POSITION = v.optional(v.pipe(v.number(), v.integer(), v.minValue(0)));

export const OPEN_FILE: Request<FileLocation> = {
  name: "openFile",
  params: v.object({ path: v.string(), line: POSITION, column: POSITION }),
};

export const FILE_EXISTS: Request<{ path: string }, boolean> = {
  name: "fileExists",
  params: v.object({ path: v.string() }),
};

export const COPY_TEXT: Request<{ text: string }> = { name: "copyText", params: v.object({ text: v.string() }) };

export const INSERT_AT_CURSOR: Request<{ text: string }> = {
  name: "insertAtCursor",
  params: v.object({ text: v.string() }),
};
