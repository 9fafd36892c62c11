import * as vscode from "vscode";

const MAKE_DEFAULT = { iconPath: new vscode.ThemeIcon("pin"), tooltip: "Use, and make the default for new chats" };

export interface Picked<Row> {
  row: Row;
  asDefault: boolean;
}

export interface PickerRow extends vscode.QuickPickItem {
  /** Tells a row again after the list has changed. */
  key?: string;
}

interface PickerOptions<Row> {
  title: string;
  filter?: string;
  /** The key of the row to start on. */
  current?: string;
  rows: () => Row[];
  /** The picker is busy until this settles, and then takes its rows again. */
  loading?: Promise<unknown>;
}

/** A picker for something that a chat has and that new chats have a default for. Rows with a key can be pinned. */
export function pickOrPin<Row extends PickerRow>({
  title,
  filter = "",
  current,
  rows,
  loading,
}: PickerOptions<Row>): Promise<Picked<Row>> {
  const picker = vscode.window.createQuickPick<Row>();
  let isOpen = true;
  const fill = (activeKey: string | undefined): void => {
    picker.items = rows().map((row) => (row.key ? { ...row, buttons: [MAKE_DEFAULT] } : row));
    const active = picker.items.find(({ key }) => key && key === activeKey);
    if (active && !picker.value) picker.activeItems = [active];
  };
  const listed = (): string => JSON.stringify(rows().map(({ key }) => key));
  const before = listed();
  Object.assign(picker, { title, value: filter, matchOnDescription: true, busy: loading !== undefined });
  fill(current);
  void loading?.then(() => {
    if (!isOpen) return;
    picker.busy = false;
    if (listed() !== before) fill(picker.activeItems[0]?.key);
  });
  return new Promise<Picked<Row>>((resolve, reject) => {
    picker.onDidAccept(() => picker.selectedItems[0] && resolve({ row: picker.selectedItems[0], asDefault: false }));
    picker.onDidTriggerItemButton(({ item }) => resolve({ row: item, asDefault: true }));
    picker.onDidHide(() => reject(new vscode.CancellationError()));
    picker.show();
  }).finally(() => {
    isOpen = false;
    picker.dispose();
  });
}

/** Says which row is in use and which is the default. */
export function marks(key: string, current: string | undefined, byDefault: string | undefined): string[] {
  return [...(key === current ? ["in use"] : []), ...(key === byDefault ? ["default"] : [])];
}
