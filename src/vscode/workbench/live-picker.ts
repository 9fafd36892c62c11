import * as vscode from "vscode";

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

/** A picker that opens on the present choice and can be used while its list is being brought up to date. */
export function pickLive<Row extends PickerRow>({
  title,
  filter = "",
  current,
  rows,
  loading,
}: PickerOptions<Row>): Promise<Row> {
  const picker = vscode.window.createQuickPick<Row>();
  const keysOf = (list: readonly Row[]): string => list.map(({ key }) => key).join("\n");
  const fill = (list: Row[], activeKey: string | undefined): void => {
    picker.items = list;
    const active = list.find(({ key }) => key && key === activeKey);
    if (active && !picker.value) picker.activeItems = [active];
  };
  let isOpen = true;
  Object.assign(picker, { title, value: filter, matchOnDescription: true, busy: loading !== undefined });
  fill(rows(), current);
  void loading?.then(() => {
    if (!isOpen) return;
    const list = rows();
    picker.busy = false;
    if (keysOf(list) !== keysOf(picker.items)) fill(list, picker.activeItems[0]?.key);
  });
  return new Promise<Row>((resolve, reject) => {
    picker.onDidAccept(() => picker.selectedItems[0] && resolve(picker.selectedItems[0]));
    picker.onDidHide(() => reject(new vscode.CancellationError()));
    picker.show();
  }).finally(() => {
    isOpen = false;
    picker.dispose();
  });
}
