import { flushSync } from "react-dom";
import { SEND } from "../../protocol/composer.ts";
import { request } from "../host.ts";

/** The field of the page's first paint, and the messages that were sent from it. */
type EarlyComposer = HTMLTextAreaElement & { sent: string[] };

/** Renders the chat in place of the early composer, if there is one, and goes on with what the user did there. */
export function takeOver(render: () => void): void {
  const early = document.querySelector<EarlyComposer>("#early");
  if (!early) return render();
  flushSync(render);
  for (const text of early.sent) void request(SEND, { text, delivery: "steer" });
  const field = document.querySelector<HTMLTextAreaElement>("[data-composer] textarea");
  if (!field || early.value === "") return;
  // A draft from before comes first.
  field.setRangeText((field.value && "\n\n") + early.value, field.value.length, field.value.length, "end");
  field.dispatchEvent(new Event("input", { bubbles: true }));
}
