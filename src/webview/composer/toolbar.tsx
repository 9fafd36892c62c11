import type { ReactNode } from "react";
import { APPROVAL_MODE } from "../../protocol/approvals.ts";
import { type ChatStatus, STATUS } from "../../protocol/chat.ts";
import { CLOSE_CONTEXT, CONTEXT_PICTURE } from "../../protocol/context.ts";
import { IconButton, PickerButton, runCommand } from "../controls/buttons.tsx";
import { request, useHostState } from "../page/host.ts";
import { focusComposer } from "../page/focus.ts";

export function Toolbar({
  canSend,
  send,
  mention,
}: {
  canSend: boolean;
  send: () => void;
  mention: () => void;
}): ReactNode {
  const { phase, model, canStop } = useHostState(STATUS);
  const stop = (): void => {
    runCommand("pier.stop");
    focusComposer();
  };
  return (
    <div className="composer-toolbar toolbar">
      <IconButton icon="mention" label="Add context" onClick={mention} />
      {phase !== "loading" && (
        <PickerButton setting="Model" value={model?.name ?? "No model"} command="pier.pickModel" />
      )}
      {model?.thinkingLevel && (
        <PickerButton
          icon="lightbulb"
          setting="Thinking"
          value={model.thinkingLevel}
          command="pier.pickThinkingLevel"
        />
      )}
      <span className="spacer" />
      {canStop && <IconButton icon="stop-circle" label="Stop" title="Stop (Escape)" onClick={stop} />}
      {(canSend || !canStop) && (
        <IconButton icon="arrow-up" label="Send" title="Send (Enter)" data-send disabled={!canSend} onClick={send} />
      )}
    </div>
  );
}

/** The line under the composer. */
export function Footer(): ReactNode {
  const { context, cost } = useHostState(STATUS);
  const mode = useHostState(APPROVAL_MODE);
  return (
    <div className="composer-footer toolbar">
      {mode && <PickerButton icon={mode.icon} setting="Approvals" value={mode.label} command="pier.pickApprovalMode" />}
      <span className="spacer" />
      {cost > 0 && <span title="What this chat has cost">{cost < 0.005 ? "<$0.01" : `$${cost.toFixed(2)}`}</span>}
      {context && <ContextUse {...context} />}
    </div>
  );
}

function ContextUse({ percent, window }: NonNullable<ChatStatus["context"]>): ReactNode {
  const used = percent === null ? "?" : `${Math.round(percent)}%`;
  const label = `Context: ${used} of ${window.toLocaleString("en")} tokens used`;
  const isOpen = useHostState(CONTEXT_PICTURE) !== null;
  return (
    <button
      type="button"
      className={(percent ?? 0) >= 80 ? "picker context-use high" : "picker context-use"}
      aria-label={label}
      aria-expanded={isOpen}
      title={`${label}. Click to see what each part costs.`}
      onClick={() => (isOpen ? void request(CLOSE_CONTEXT, null) : runCommand("pier.showContext"))}
    >
      <svg viewBox="0 0 16 16" aria-hidden>
        <circle cx="8" cy="8" r="6" />
        <circle cx="8" cy="8" r="6" pathLength="100" strokeDasharray={`${percent ?? 0} 100`} />
      </svg>
      {used}
    </button>
  );
}
