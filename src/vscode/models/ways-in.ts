import type * as vscode from "vscode";

export interface WayIn extends vscode.QuickPickItem {
  command: `pier.${string}`;
}

/** Rows for the end of a picker, so that no list is a dead end. */
export const WAYS_IN: readonly WayIn[] = [
  { label: "$(account) Sign in with a subscription…", command: "pier.signIn", alwaysShow: true },
  { label: "$(key) Enter an API key…", command: "pier.enterApiKey", alwaysShow: true },
  { label: "$(server) Add a server…", command: "pier.addServer", alwaysShow: true },
  { label: "$(vscode) Use VS Code's models…", command: "pier.useEditorModels", alwaysShow: true },
];
