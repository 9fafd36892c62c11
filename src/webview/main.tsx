import "@vscode/codicons/dist/codicon.css";
import "../../media/styles/chat.css";
import { createRoot } from "react-dom/client";
import { CHAT_ID, FOCUS_CHANGED } from "../protocol/chat.ts";
import { App } from "./app.tsx";
import { takeOver } from "./composer/take-over.ts";
import { connect, hostState, request, saveForRestore } from "./host.ts";
import { followTheme, reportPalette } from "./surfaces/palette.ts";
import { listenForShortcuts } from "./surfaces/shortcuts.ts";
import { forgetExpansions } from "./transcript/expansion.ts";
import { followTranscript } from "./transcript/window.ts";

const root = createRoot(document.getElementById("root") ?? document.body);
const reportFocus = (): void => void request(FOCUS_CHANGED, { focused: document.hasFocus() });
let connections = 0;

window.addEventListener("focus", reportFocus);
window.addEventListener("blur", reportFocus);
followTheme();
listenForShortcuts();
connect(() => {
  saveForRestore({ chatId: hostState(CHAT_ID) });
  followTranscript();
  forgetExpansions();
  // The key drops whatever the components remember of another chat.
  takeOver(() => root.render(<App key={connections++} />));
  reportFocus();
  reportPalette();
});
