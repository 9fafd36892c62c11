import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import * as vscode from "vscode";
import { expandPath } from "../../src/base/paths.ts";
import { surplus } from "../../src/base/surplus.ts";
import { type CodeError, currentDocument, errorsIn, hasLanguageServer } from "./errors.ts";
import { listing, placeLine } from "./listing.ts";

/** A server that is still loading a project must not hold the agent up for longer. */
const LONGEST_WAIT_MS = 8000;

/** Adds to the result of an edit the errors that the file did not have before it. */
export function reportNewErrors(pi: ExtensionAPI): void {
  /** For this turn's files. `undefined` where the server did not answer in time. */
  const known = new Map<string, CodeError[] | undefined>();
  pi.on("turn_end", () => known.clear());

  pi.on("tool_call", async (event, { cwd }) => {
    const path = editedFile(event, cwd);
    if (path && !known.has(path)) known.set(path, existsSync(path) ? await check(path, false) : []);
  });

  pi.on("tool_result", async (event, { cwd }) => {
    const path = editedFile(event, cwd);
    const errors = path && !event.isError && (await check(path, true));
    if (!path || !errors) return undefined;
    const before = known.get(path);
    known.set(path, errors);
    // By message, since an edit moves the old errors to other lines.
    const added = surplus(errors, before ?? [], "message");
    if (added.length === 0) return undefined;
    const heading = before
      ? "The language server reports new errors:"
      : "The language server reports errors, perhaps older ones too:";
    const text = `${heading}\n${listing(added.map((error) => placeLine(path, error)))}`;
    return { content: [...event.content, { type: "text", text }] };
  });
}

function editedFile({ toolName, input }: { toolName: string; input: object }, cwd: string): string | undefined {
  if (!["edit", "write"].includes(toolName) || !("path" in input) || typeof input.path !== "string") return undefined;
  const path = resolve(cwd, expandPath(input.path));
  return vscode.workspace.isTrusted && vscode.workspace.getWorkspaceFolder(vscode.Uri.file(path)) ? path : undefined;
}

/** Never throws, since in a `tool_call` handler that would block the edit. */
async function check(path: string, changed: boolean): Promise<CodeError[] | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((giveUp) => (timer = setTimeout(() => giveUp(undefined), LONGEST_WAIT_MS)));
  const errors = currentDocument(path).then((document) =>
    hasLanguageServer(document) ? errorsIn(document, changed) : [],
  );
  return await Promise.race([errors.catch(() => undefined), late]).finally(() => clearTimeout(timer));
}
