import type { Mode } from "../../approvals/policy.ts";

export const LOOKS: Record<Mode, { label: string; icon: string; detail: string }> = {
  "read-only": { label: "Read-only", icon: "eye", detail: "Reads and searches. Changes nothing." },
  ask: { label: "Ask", icon: "shield", detail: "Asks before edits, and commands and tools that do more than read." },
  "auto-edit": {
    label: "Auto-edit",
    icon: "edit",
    detail: "Edits the workspace without asking. Asks before commands.",
  },
  sandboxed: {
    label: "Sandboxed",
    icon: "package",
    detail: "Edits and runs commands without asking, confined to the workspace.",
  },
  auto: {
    label: "Auto",
    icon: "rocket",
    detail: "Edits and runs commands without asking, and with no sandbox.",
  },
};
