import * as vscode from "vscode";
import type { Completions } from "../../protocol/composer.ts";
import type { Chat } from "../chat/chat.ts";
import type { SlashCommand } from "../commands/commands.ts";
import type { Pier } from "../commands/pier.ts";
import { labelText } from "../workbench/plain-text.ts";
import { separator } from "../workbench/prompts.ts";
import type { Input } from "./input.ts";

interface Parts {
  input: Pick<Input, "submit" | "slashCommands">;
  composer: { completions: { complete(text: string, cursor: number): Promise<Completions> } };
}

interface Row extends vscode.QuickPickItem {
  run?: () => unknown;
  /** The line to go on typing. It is what Enter does where there is no `run`. */
  fill?: string;
}

const GROUPS: Record<SlashCommand["source"], string> = {
  extension: "Extensions",
  prompt: "Templates",
  skill: "Skills",
  pier: "Pier",
};

const GO_ON = [{ iconPath: new vscode.ThemeIcon("edit"), tooltip: "Type an argument" }];

/**
 * Commands that are registered at run time cannot be in the palette, so one command lists them all. With an argument,
 * as from a key binding, it runs that slash command.
 */
export function registerRunCommand({ commands }: Pier<Parts>): void {
  commands.register({
    id: "pier.runCommand",
    async run(chat, line) {
      if (line) return await chat.input.submit({ text: withSlash(line) });
      const row = await pick(chat);
      await row?.run?.();
    },
  });
}

/** Lists the commands, and once a name and a space have been typed, that command's suggestions. */
function pick(chat: Chat & Parts): Promise<Row | undefined> {
  const picker = vscode.window.createQuickPick<Row>();
  let all: Row[] = [];
  /** The text that the rows are for, or `undefined` while they are `all`. */
  let shownFor: string | undefined;
  const show = (rows: Row[], value?: string): void => {
    shownFor = value;
    picker.items = rows;
    if (value !== undefined) picker.activeItems = rows.slice(0, 1);
  };
  const refresh = async (): Promise<void> => {
    const { value } = picker;
    const typed = typedRow(chat, value);
    if (!typed) return shownFor === undefined ? undefined : show(all);
    show([typed], value);
    const suggested = await suggestedRows(chat, withSlash(value));
    if (picker.value === value && suggested.length > 0) show([typed, ...suggested], value);
  };
  const fill = (value = ""): void => {
    picker.value = value;
    void chat.attempt(refresh);
  };
  picker.placeholder = "Run a command, template or skill. Its argument follows a space.";
  picker.matchOnDescription = picker.busy = true;
  void chat.attempt(async () => {
    // Pier's own commands work without a session.
    await chat.ready().catch(() => undefined);
    show((all = [...commandRows(chat), ...shortcutRows(chat)]));
    picker.busy = false;
    await refresh();
  });
  return new Promise<Row | undefined>((resolve) => {
    picker.onDidChangeValue(() => void chat.attempt(refresh));
    picker.onDidTriggerItemButton(({ item }) => fill(item.fill));
    picker.onDidAccept(() => {
      // On a slow link Enter can come before the rows for what was typed.
      const [selected] = picker.selectedItems;
      const typed = typedRow(chat, picker.value);
      const row = typed && !(selected?.fill && picker.items.includes(selected)) ? typed : selected;
      if (row?.run) resolve(row);
      else if (row) fill(row.fill);
    });
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  }).finally(() => picker.dispose());
}

const withSlash = (line: string): string => line.trimStart().replace(/^\/?/, "/");

function lineRow({ input }: Parts, line: string, description = ""): Row {
  const text = line.trim();
  return { label: labelText(text), description: labelText(description), run: () => input.submit({ text }) };
}

/** `undefined` unless the text is a command's name and what follows it. */
function typedRow(parts: Parts, value: string): Row | undefined {
  const line = withSlash(value);
  const command = parts.input.slashCommands.find(({ name }) => line.startsWith(`/${name} `));
  return command && { ...lineRow(parts, line, command.hint ?? command.description), alwaysShow: true };
}

async function suggestedRows(parts: Parts, line: string): Promise<Row[]> {
  const { items } = await parts.composer.completions.complete(line, line.length);
  return items.map(({ label, description, edit }) => {
    const fill = line.slice(0, edit.start) + edit.text + line.slice(edit.end);
    return { ...lineRow(parts, fill, description), label: labelText(label), fill, buttons: GO_ON, alwaysShow: true };
  });
}

function commandRows(chat: Chat & Parts): Row[] {
  const all = chat.input.slashCommands;
  const registered = chat.session?.runner.registry.commands();
  const toRow = ({ name, description, hint, source }: SlashCommand): Row => {
    const row = { ...lineRow(chat, `/${name}`, description), fill: `/${name} `, buttons: GO_ON };
    // Pier's own commands ask for what they lack.
    const expectsArgument = source !== "pier" && (hint ?? registered?.get(name)?.value.getArgumentCompletions);
    return expectsArgument ? { ...row, run: undefined } : row;
  };
  return Object.entries(GROUPS).flatMap(([source, label]) =>
    group(label, all.filter((command) => command.source === source).map(toRow)),
  );
}

function shortcutRows({ session }: Chat): Row[] {
  if (!session) return [];
  const { runner } = session;
  const rows = [...runner.registry.shortcuts()].map(([key, { extension, value }]): Row => ({
    label: labelText(value.description ?? extension.name),
    description: labelText(key),
    run: () => runner.runShortcut(key),
  }));
  return group("Shortcuts", rows);
}

const group = (label: string, rows: Row[]): Row[] => (rows.length > 0 ? [separator(label), ...rows] : []);
