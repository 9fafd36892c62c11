import type { CallInfo } from "../tools/action.ts";
import type { SessionHost } from "./host.ts";

/**
 * A chat's own check, sandbox and report of blocked calls, told which sub-agent is asking. Its calls' ids get a prefix,
 * since some models number their calls and the chat's own may have the same id.
 */
export function onBehalfOf(
  host: SessionHost,
  origin: string,
  idPrefix = origin,
): Required<Pick<SessionHost, "approver" | "onBlock">> & Pick<SessionHost, "sandbox"> {
  const { sandbox } = host;
  // A sub-agent's sub-agent is named after both.
  const nameOf = (inner: string | undefined): string => (inner ? `${origin} › ${inner}` : origin);
  const named = (call: CallInfo): CallInfo => ({
    ...call,
    toolCallId: `${idPrefix}/${call.toolCallId}`,
    origin: nameOf(call.origin),
  });
  return {
    approver: { check: (action, call) => host.approver.check(action, named(call)) },
    sandbox: sandbox && {
      isInUse: () => sandbox.isInUse(),
      operations: (call, shellPath, opened) => sandbox.operations(named(call), shellPath, opened),
    },
    onBlock: (block) => host.onBlock?.({ ...block, origin: nameOf(block.origin) }),
  };
}
