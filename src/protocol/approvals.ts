import type { State } from "./channel.ts";

/** `icon` is a codicon's name. `pier.pickApprovalMode` changes the mode. */
export const APPROVAL_MODE: State<{ label: string; icon: string } | null> = { name: "approvalMode", initial: null };
