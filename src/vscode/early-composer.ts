/**
 * The side bar's first paint: a field that takes typing while the chat's code is still on its way. VS Code shows a page
 * only once all that it names has loaded, so this one names nothing, and fetches the rest afterwards.
 * `src/webview/composer/take-over.ts` carries on from here.
 */
import type { PageBody } from "./webview-page.ts";

/** The chunks that the chat's script imports at once. The build supplies their names. */
declare const CHAT_PRELOADS: string[];

/** In the place and the look of the composer. */
const STYLE = `position: fixed; inset: auto 12px 28px; box-sizing: border-box; width: min(100% - 24px, 836px); height: 62px;
  margin: auto; padding: 8px 10px; border: 1px solid var(--vscode-focusBorder); border-radius: 8px; outline: none;
  color: var(--vscode-input-foreground); background: var(--vscode-input-background);
  font: var(--vscode-font-size) / 1.5 var(--vscode-font-family); resize: none`;

export const earlyComposer: PageBody = ({ asset, nonce }) => `
  <div id="root">
    <textarea id="early" aria-label="Message Pier" placeholder="Ask Pier, or describe a task" style="${STYLE}"></textarea>
  </div>
  <script nonce="${nonce}">
    {
      const field = Object.assign(document.getElementById("early"), { sent: [] });
      const focus = () => document.hasFocus() && field.focus();
      focus();
      addEventListener("focus", focus);
      field.onkeydown = (event) => {
        if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
        event.preventDefault();
        if (field.value.trim()) field.sent.push(field.value);
        field.value = "";
      };
      const link = (properties) => document.head.append(Object.assign(document.createElement("link"), properties));
      onload = () => {
        link({ rel: "stylesheet", href: "${asset("chat.css")}", onload: () => import("${asset("chat.js")}") });
        for (const href of ${JSON.stringify(["chat.js", ...CHAT_PRELOADS].map(asset))})
          link({ rel: "modulepreload", href, nonce: "${nonce}" });
      };
    }
  </script>`;
