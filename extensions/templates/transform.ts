import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export default function (pi: ExtensionAPI) {
  // Runs on each message before the model sees it. Try "?? what is a monad".
  pi.on("input", (event) => {
    if (event.text.startsWith("??")) {
      return { action: "transform", text: `Answer in one sentence: ${event.text.slice(2).trim()}` };
    }
  });
}
