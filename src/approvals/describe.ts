import type { WriteAction } from "../tools/action.ts";
import { generateUnifiedPatch } from "../tools/diff.ts";
import type { ApprovalRequest } from "./check.ts";
import { showLocation } from "./locations.ts";
import type { RequestFacts } from "./sandboxing.ts";
import { makeVisible } from "./visible-text.ts";

/** A request in plain words, with nothing left out and nothing invisible. */
export interface Description {
  title: string;
  detail: string;
  body?: { type: "code" | "diff"; text: string };
}

/** What a dialog shows without scrolling. */
const DIALOG = { rows: 30, columns: 70 };
/** For the title and the reason. */
const ROWS_BESIDE_PATCH = 4;

export function describeRequest(request: ApprovalRequest): Description {
  const { title, body } = describeAction(request);
  const { originalArgs } = request.call;
  const rewritten = `An extension rewrote this call. The model had asked for: ${JSON.stringify(originalArgs)}`;
  return visibly({
    title,
    body,
    detail: originalArgs === undefined ? request.reason : `${request.reason}\n${rewritten}`,
  });
}

export function visibly({ title, detail, body }: Description): Description {
  return {
    title: makeVisible(title),
    detail: makeVisible(detail),
    body: body && { ...body, text: makeVisible(body.text) },
  };
}

/** The text of a modal dialog. What does not fit is not shown at all, so that nobody approves the part they saw. */
export function dialogText({ title, detail, body }: Description): { text: string; whole: boolean } {
  const shown = body?.type === "diff" ? body.text.replace(/^---.*\n\+\+\+.*\n/, "") : body?.text;
  // Some versions of the dialog collapse indentation, which can carry meaning.
  const indented = shown
    ?.trimEnd()
    .replace(/^[+-]?[ \t]+/gm, (lead) => lead.replaceAll("\t", "  ").replaceAll(" ", "\u00a0"));
  const text = [indented, detail].filter(Boolean).join("\n\n");
  return rowsOf(`${title}\n${text}`) <= DIALOG.rows
    ? { text, whole: true }
    : { text: "This is too long to show here. Choose Review to see all of it.", whole: false };
}

function rowsOf(text: string): number {
  return text.split("\n").reduce((sum, line) => sum + (Math.ceil(line.length / DIALOG.columns) || 1), 0);
}

function describeAction({ action, facts, opens }: ApprovalRequest): Omit<Description, "detail"> {
  const name = "location" in facts ? showLocation(facts.location) : "";
  switch (action.kind) {
    case "read":
      return { title: `Read ${name}?` };
    case "write": {
      const title = `${action.before === undefined ? "Create" : "Edit"} ${name}?`;
      return { title, body: { type: "diff", text: patchOf(name, action) } };
    }
    case "command":
      return { title: commandTitle(opens), body: { type: "code", text: action.command } };
    case "host":
      return {
        title: `${action.isFetch ? "Fetch from" : "Connect to"} ${action.host}?`,
        body: { type: "code", text: action.command },
      };
    case "tool":
      return { title: `Use the tool ${action.name}?`, body: argumentsBody(action.args) };
  }
}

function commandTitle(opens: RequestFacts | undefined): string {
  if (!opens) return "Run this command?";
  if (opens.kind === "off") return "Run outside the sandbox?";
  return `Let this command ${opens.kind === "read" ? "read" : "write to"} ${showLocation(opens.location)}?`;
}

export function argumentsBody(args: unknown): Description["body"] {
  return { type: "code", text: JSON.stringify(args ?? {}, undefined, 2) };
}

/** Unchanged lines give way first, or three one-line changes would be too long for a dialog. */
function patchOf(name: string, { before = "", after }: WriteAction): string {
  const roomy = generateUnifiedPatch(name, before, after, 3);
  const patch = rowsOf(roomy) > DIALOG.rows - ROWS_BESIDE_PATCH ? generateUnifiedPatch(name, before, after, 1) : roomy;
  // A carriage return that only ends a line is no hidden character.
  return patch.replaceAll("\r\n", "\n");
}
