import { posix } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { editorRipgrep, otherFolders } from "../workbench/folders.ts";
import type { Suggestion } from "./completions.ts";
import { linesOf, pathFrom } from "./documents.ts";
import { FileIndex } from "../../tools/search/file-index.ts";
import { formatMention } from "./mention-syntax.ts";
import type { Sources } from "./mentions.ts";

const MAX_FILES = 30;
const MAX_SYMBOLS = 10;
/** A language server that is still starting must not hold the files back. */
const SYMBOL_WAIT_MS = 250;

/** Chats in one folder share an index, and only the latest is kept. */
let latest: { key: string; index: FileIndex } | undefined;
/** The last search for symbols, if its answer has not been used yet. */
let search: { query: string; answer: PromiseLike<vscode.SymbolInformation[]> } | undefined;

/** `onLate` says that symbols were left out and are there now, for whoever asks again. */
export async function suggestMentions(
  cwd: string,
  query: string,
  known: Sources,
  onLate: () => void,
): Promise<Suggestion[]> {
  const sources = [...known]
    .filter(([name]) => name.startsWith(query.toLowerCase()))
    .map(([name, { label, icon }]) => ({ value: `@${name}`, label: name, description: label, icon }));
  const [found, symbols] = await Promise.all([indexFor(cwd).search(query, MAX_FILES), findSymbols(cwd, query, onLate)]);
  const files = [...new Set([...(query ? [] : openFiles(cwd)), ...found])].map((path) => fileSuggestion(path, known));
  // A symbol goes before the files that match only loosely.
  const isClose = ({ value }: Suggestion): boolean => value.toLowerCase().includes(query.toLowerCase());
  return [...sources, ...files.filter(isClose), ...symbols, ...files.filter((file) => !isClose(file))];
}

function indexFor(cwd: string): FileIndex {
  const folders = [cwd, ...otherFolders(cwd)];
  const key = folders.join("\0");
  if (latest?.key !== key) latest = { key, index: new FileIndex(folders, editorRipgrep()) };
  return latest.index;
}

function fileSuggestion(path: string, sources: Sources): Suggestion {
  const isFolder = path.endsWith("/");
  return {
    value: formatMention({ path: sources.has(path) ? `./${path}` : path }),
    label: posix.basename(path) + (isFolder ? "/" : ""),
    description: posix.dirname(path).replace(/^\.$/, ""),
    icon: isFolder ? "folder" : "file",
  };
}

function openFiles(cwd: string): string[] {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .flatMap(({ input }) =>
      input instanceof vscode.TabInputText && input.uri.scheme === "file" ? [pathFrom(cwd, input.uri)] : [],
    );
}

async function symbolsInTime(query: string, onLate: () => void): Promise<vscode.SymbolInformation[]> {
  if (search?.query !== query) {
    const command = "vscode.executeWorkspaceSymbolProvider";
    const asked = vscode.commands.executeCommand<vscode.SymbolInformation[]>(command, query);
    search = { query, answer: asked.then(undefined, () => []) };
  }
  const own = search;
  const symbols = await Promise.race([own.answer, sleep(SYMBOL_WAIT_MS, undefined)]);
  if (!symbols) void own.answer.then(() => search === own && onLate());
  else if (search === own) search = undefined;
  return symbols ?? [];
}

async function findSymbols(cwd: string, query: string, onLate: () => void): Promise<Suggestion[]> {
  if (!/^[\p{L}\p{N}_$]{2,}$/u.test(query)) return [];
  const symbols = await symbolsInTime(query, onLate);
  return symbols
    .filter(({ name, location }) => location.uri.scheme === "file" && name.toLowerCase().includes(query.toLowerCase()))
    .sort((a, b) => a.name.length - b.name.length)
    .slice(0, MAX_SYMBOLS)
    .map(({ name, kind, location: { uri, range } }) => {
      const [path, lines] = [pathFrom(cwd, uri), linesOf(range)];
      const icon = `symbol-${vscode.SymbolKind[kind].replace(/\B[A-Z]/g, "-$&").toLowerCase()}`;
      return { value: formatMention({ path, lines }), label: name, description: `${path}:${lines.first}`, icon };
    });
}
