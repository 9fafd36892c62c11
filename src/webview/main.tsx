import "../../media/styles/chat.css";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { FOCUS_CHANGED } from "../protocol/chat.ts";
import { App } from "./app.tsx";
import { connect, request, saveForRestore } from "./page/host.ts";
import { dropStrayClicks } from "./page/stray-clicks.ts";
import { followTheme, reportPalette } from "./surfaces/palette.ts";
import { listenForShortcuts } from "./surfaces/shortcuts.ts";
import { forgetExpansions } from "./page/expansion.ts";
import { followTranscript } from "./transcript/window.ts";

const root = createRoot(document.getElementById("root") ?? document.body);
const reportFocus = (): void => void request(FOCUS_CHANGED, { focused: document.hasFocus() });
let connections = 0;

window.addEventListener("focus", reportFocus);
window.addEventListener("blur", reportFocus);
dropStrayClicks();
followTheme();
listenForShortcuts();
// The first connection keeps this tree, and so whatever has been typed by then.
root.render(<App key={connections} />);
connect((chatId) => {
  // This is how a tab finds its chat after a reload.
  saveForRestore({ chatId });
  followTranscript();
  forgetExpansions();
  // The key drops whatever the components remember of another chat, before a key can reach them.
  flushSync(() => root.render(<App key={connections++} />));
  reportFocus();
  reportPalette();
});
