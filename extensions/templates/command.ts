import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export default function (pi: ExtensionAPI) {
  // Type /critique in the chat. `args` is the rest of the line.
  pi.registerCommand("critique", {
    description: "Have the agent look over the uncommitted changes",
    async handler(args, ctx) {
      const focus = args.trim() || (await ctx.ui.select("Look for what?", ["bugs", "missing tests", "unclear names"]));
      if (focus) pi.sendUserMessage(`Read the uncommitted changes and look for ${focus}.`, { deliverAs: "followUp" });
    },
  });
}
