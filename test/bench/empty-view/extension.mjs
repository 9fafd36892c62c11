// The yardstick: a VS Code extension that only registers an empty view.
import * as vscode from "vscode";

export function activate({ subscriptions }) {
  subscriptions.push(
    vscode.window.registerWebviewViewProvider("empty.view", {
      resolveWebviewView: ({ webview }) => void (webview.html = '<p id="empty">Empty</p>'),
    }),
  );
}
