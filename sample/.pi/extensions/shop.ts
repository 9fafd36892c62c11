// This project's own extension. Change it, send /reload, and Pier behaves differently.
import { type ExtensionAPI, isToolCallEventType } from "@earendil-works/pi-coding-agent";

export default function (pi: ExtensionAPI) {
  let blocked = 0;

  pi.registerCommand("hello", {
    description: "Say hello from this project's extension",
    handler: async (name, ctx) => ctx.ui.notify(`Hello, ${name.trim() || "world"}!`),
  });

  pi.on("session_start", (_event, ctx) => ctx.ui.setStatus("shop", "Shop guard: on"));

  // An example of a gate, not a defence: there are many other ways to spell a deletion.
  pi.on("tool_call", (event, ctx) => {
    if (!isToolCallEventType("bash", event) || !/\brm\s+-(rf|fr)\b/.test(event.input.command)) return;
    ctx.ui.setStatus("shop", `Shop guard: ${++blocked} blocked`);
    return { block: true, reason: "This project does not allow rm -rf." };
  });

  // Models write "1800 cents"; this shop writes "$18.00". The rewrite is what is shown and what is stored.
  pi.on("message_end", ({ message }) => {
    if (message.role !== "assistant") return;
    const content = message.content.map((part) =>
      part.type === "text" ? { ...part, text: inDollars(part.text) } : part,
    );
    return { message: { ...message, content } };
  });
}

function inDollars(text: string): string {
  return text.replace(/\b(\d+) cents\b/g, (_match, cents: string) => `$${(Number(cents) / 100).toFixed(2)}`);
}
