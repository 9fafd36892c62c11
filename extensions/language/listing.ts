import * as vscode from "vscode";
import type { CodeError } from "./errors.ts";

export const MAX_LINES = 50;
const MAX_LINE_LENGTH = 300;

export function placeLine(file: string | vscode.Uri, { line, message }: CodeError): string {
  return `${vscode.workspace.asRelativePath(file)}:${line}: ${message.replace(/\s+/g, " ").slice(0, MAX_LINE_LENGTH)}`;
}

export function listing(lines: readonly string[], total = lines.length): string {
  const more = total > MAX_LINES ? [`and ${total - MAX_LINES} more`] : [];
  return [...lines.slice(0, MAX_LINES), ...more].join("\n");
}
