import type { ReactNode } from "react";
import { STATUS } from "../protocol/chat.ts";
import { Icon } from "./controls/icon.tsx";
import { useHostState } from "./host.ts";

export function ActivityLine(): ReactNode {
  const { phase, activity } = useHostState(STATUS);
  const text = activity ?? (phase === "working" ? "Working…" : undefined);
  return (
    <div className="activity" role="status">
      {text && <Icon name="loading" spin />}
      {text && <span>{text}</span>}
    </div>
  );
}
