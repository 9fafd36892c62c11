import { type ExtensionAPI, isToolCallEventType } from "@earendil-works/pi-coding-agent";

const FORCE_PUSH = /\bgit\b.*\bpush\b.*\s(--force\b|-\w*f|\+)/;

export default function (pi: ExtensionAPI) {
  // Runs before each tool call. Return `block` to stop the call, or change `event.input` to rewrite it.
  pi.on("tool_call", (event) => {
    if (isToolCallEventType("bash", event) && FORCE_PUSH.test(event.input.command)) {
      return { block: true, reason: "Force pushes are not allowed here." };
    }
  });
}
