import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

/** Without a chat a notification goes nowhere, and a server that failed must not pass unseen. */
export function tell(ctx: ExtensionContext, message: string, level: "info" | "warning" | "error" = "info"): void {
  if (ctx.hasUI) ctx.ui.notify(message, level);
  else console.error(message);
}
