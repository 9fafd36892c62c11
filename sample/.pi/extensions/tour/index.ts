// A provider that plays a script, so that the tour needs no key. It exists only in this sample.
import { type FauxResponseFactory, fauxProvider } from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { nextReply } from "./script.ts";

export default function (pi: ExtensionAPI) {
  const tour = fauxProvider({
    provider: "tour",
    models: [{ id: "scripted", name: "Scripted tour (no AI)" }],
    tokensPerSecond: 120,
  });
  const respond: FauxResponseFactory = ({ messages }) => {
    tour.appendResponses([respond]);
    return nextReply(messages);
  };
  tour.setResponses([respond]);
  pi.registerProvider(tour.provider);

  pi.on("session_start", (_event, ctx) => {
    if (ctx.model?.provider !== "tour" || ctx.sessionManager.getBranch().some(({ type }) => type === "message")) return;
    ctx.ui.setEditorText("Fix the failing test");
  });
}
