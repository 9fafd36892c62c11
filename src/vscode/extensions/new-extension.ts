import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as vscode from "vscode";
import { packageRoot } from "../../base/assets.ts";
import type { Chat, StartedChat } from "../chat/chat.ts";
import { labelText } from "../workbench/plain-text.ts";
import { provideTypes } from "./editor-types.ts";
import { extensionsFolder } from "./folders.ts";
import { openSource } from "./sources.ts";

const TEMPLATES = [
  { label: "Gate", icon: "shield", description: "Block or rewrite tool calls" },
  { label: "Tool", icon: "tools", description: "Give the model something new to call" },
  { label: "Command", icon: "terminal", description: "Add a slash command" },
  { label: "Transform", icon: "replace", description: "Rewrite messages before the model sees them" },
  { label: "Widget", icon: "layout-panel", description: "Show something above the message box" },
].map(({ icon, ...item }) => ({ ...item, iconPath: new vscode.ThemeIcon(icon) }));

const TITLE = "New Extension";

/** Writes a working extension from a template, opens it, and loads it. */
export async function newExtension(chat: StartedChat): Promise<void> {
  const picked = await vscode.window.showQuickPick(TEMPLATES, { title: TITLE, placeHolder: "What should it do?" });
  const template = picked?.label.toLowerCase();
  const folder = template && (await pickFolder(chat));
  const name = folder && (await askName(folder, `my-${template}`));
  if (!name) return;

  const extensionPath = join(folder, `${name}.ts`);
  const source = await readFile(join(packageRoot, "extensions", "templates", `${template}.ts`), "utf8");
  await writeFile(extensionPath, (await provideTypes(folder)) + source, { flag: "wx" });
  await openSource({ extensionPath });

  const { runner } = await chat.owner.reload();
  if (runner.extensions.some(({ path }) => path === extensionPath))
    chat.notify("info", `The extension ${name} is live. It reloads each time that you save it.`);
  else chat.notify("warning", `${name}.ts is written, but it is not running: see the Extensions view.`);
}

async function pickFolder({ cwd, session }: Chat): Promise<string | undefined> {
  const user = { label: "For Me", detail: "It runs in every project.", folder: extensionsFolder(cwd, "user") };
  if (!session?.setup.place.trusted || !vscode.workspace.workspaceFolders) return user.folder;
  const project = {
    label: "For This Project",
    detail: "Commit it, and it runs for everyone who trusts the project.",
    folder: extensionsFolder(cwd, "project"),
  };
  const items = [project, user].map((item) => ({
    ...item,
    description: labelText(vscode.workspace.asRelativePath(item.folder)),
  }));
  return (await vscode.window.showQuickPick(items, { title: TITLE, placeHolder: "Who is it for?" }))?.folder;
}

async function askName(folder: string, value: string): Promise<string | undefined> {
  const stemOf = (typed: string): string => typed.trim().replace(/\.ts$/i, "");
  const validateInput = (typed: string): string | undefined => {
    const name = stemOf(typed);
    if (!/^[\p{L}\d][\p{L}\d_-]*$/u.test(name)) return "Use letters, digits, - and _.";
    // That name would make the folder one extension, and hide the others.
    if (name.toLowerCase() === "index") return "Choose a name other than index.";
    return existsSync(join(folder, `${name}.ts`)) ? `${name}.ts is there already.` : undefined;
  };
  const typed = await vscode.window.showInputBox({ title: TITLE, prompt: "The file's name", value, validateInput });
  return typed && stemOf(typed);
}
