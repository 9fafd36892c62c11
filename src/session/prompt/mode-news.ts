/**
 * Tells the model what the approval mode changes for it. These are messages and no part of the system prompt, since a
 * change at the head of a request would cost the provider's whole cache.
 */
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { SessionHost } from "../host.ts";
import { SANDBOX_OFF, SANDBOX_ON } from "../sandbox/wording.ts";
import { toCustomMessage } from "./custom-message.ts";
import { tag } from "./prompt-sections.ts";

const READ_ONLY = tag(
  "approvals",
  `The user has chosen Read-only mode. Edits are denied, and so are commands and tools that may change anything, including tests and builds.
Read and search as needed. If the task needs a change, describe it and say that it takes another mode.`,
);
const RESTRICTED = tag(
  "approvals",
  `The editor is in Restricted Mode. You can only read and search files in the workspace. Edits and all commands are denied.
If the task needs a change, describe it and say that the user must trust the workspace first.`,
);
const UNRESTRICTED = tag(
  "approvals",
  "You are no longer limited to reading. Edits and commands can be approved again.",
);

/** A message for each thing that is not as the transcript last said. */
export function modeNews(
  transcript: readonly AgentMessage[],
  host: SessionHost,
  runsCommands: boolean,
): AgentMessage[] {
  /** `usual` needs no saying until something else has been said. */
  const news = (customType: string, usual: string, content = usual): AgentMessage[] => {
    const last = transcript.findLast((message) => message.role === "custom" && message.customType === customType);
    const known = last?.role === "custom" ? last.content : usual;
    return content === known ? [] : [toCustomMessage({ customType, content, display: false })];
  };
  const limit = host.trust.isRestricted() ? RESTRICTED : host.isReadOnly?.() ? READ_ONLY : undefined;
  const sandbox = host.sandbox?.isInUse() ? SANDBOX_ON : undefined;
  return [
    ...news("pier.approvals", UNRESTRICTED, limit),
    ...(runsCommands ? news("pier.sandbox", SANDBOX_OFF, sandbox) : []),
  ];
}
