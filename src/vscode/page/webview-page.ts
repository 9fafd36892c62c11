import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";

export interface Page {
  readonly webview: vscode.Webview;
  /** Whether it has announced itself. It does so once, whoever listens. */
  isRunning: boolean;
}

export function tabIcon(extensionUri: vscode.Uri): { light: vscode.Uri; dark: vscode.Uri } {
  const icon = (theme: string): vscode.Uri => vscode.Uri.joinPath(extensionUri, "media", `pier-${theme}.svg`);
  return { light: icon("light"), dark: icon("dark") };
}

/**
 * The page can run no script but its own, and can fetch nothing from the network. Its script and stylesheet are in the
 * HTML, because a file is a slow trip through VS Code's service worker, and the page is hidden until it has loaded.
 */
export function loadPage(
  webview: vscode.Webview,
  extensionUri: vscode.Uri,
  name: "chat" | "inspector" | "screen",
): Page {
  const root = vscode.Uri.joinPath(extensionUri, "dist", "webview");
  const base = `${webview.asWebviewUri(root).toString()}/`;
  const read = (file: string): string => readFileSync(join(root.fsPath, file), "utf8");
  // esbuild escapes the closing tag. The opening one counts too, after a "<!--" such as the Markdown parser has.
  const script = read(`${name}.js`).replace(/<(?=script)/gi, "\\x3C");
  const nonce = randomUUID();
  const policy = [
    "default-src 'none'",
    // Files that the page imports inherit its nonce.
    `script-src 'nonce-${nonce}'`,
    // xterm writes style elements.
    `style-src ${webview.cspSource} 'unsafe-inline'`,
    `font-src ${webview.cspSource}`,
    "img-src data:",
    `base-uri ${webview.cspSource}`,
    "form-action 'none'",
  ];
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [root] };
  webview.html = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Pier</title>
    <base href="${base}">
    <style>${read(`${name}.css`)}</style>
  </head>
  <body><div id="root"></div><script type="module" nonce="${nonce}">${script}</script></body>
</html>`;

  const page = { webview, isRunning: false };
  const announcement = webview.onDidReceiveMessage(() => {
    page.isRunning = true;
    announcement.dispose();
  });
  return page;
}
