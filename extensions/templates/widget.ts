import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

export default function (pi: ExtensionAPI) {
  let calls = 0;

  // A widget is some lines above the composer. Set it again to change it, or to `undefined` to remove it.
  function show({ ui }: ExtensionContext) {
    ui.setWidget("tool-calls", [ui.theme.fg("muted", `Tool calls: ${calls}`)]);
  }

  pi.on("session_start", (_event, ctx) => show(ctx));
  pi.on("tool_execution_end", (_event, ctx) => {
    calls++;
    show(ctx);
  });
}
