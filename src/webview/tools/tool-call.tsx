import { lazy, type ReactNode, Suspense } from "react";
import { CARDS } from "../../protocol/cards.ts";
import type { ToolItem, ToolState } from "../../protocol/transcript.ts";
import { runCommand } from "../controls/buttons.tsx";
import { FileLink } from "../controls/file-link.tsx";
import { Icon } from "../controls/icon.tsx";
import { useHostState } from "../page/host.ts";
import { DrawnTool } from "../surfaces/drawn.tsx";
import { setExpanded, useExpanded } from "../page/expansion.ts";

const Detail = lazy(() => import("./detail.tsx"));

const BUILT_IN = new Map([
  ["read", { icon: "file", verb: "Read" }],
  ["write", { icon: "new-file", verb: "Write" }],
  ["edit", { icon: "edit", verb: "Edit" }],
  ["bash", { icon: "terminal", verb: "Run" }],
  ["powershell", { icon: "terminal-powershell", verb: "Run" }],
  ["grep", { icon: "search", verb: "Search" }],
  ["find", { icon: "search", verb: "Find" }],
  ["ls", { icon: "folder", verb: "List" }],
]);

const SUB_AGENT = { icon: "hubot", verb: "Task" };

const STATE_ICONS: Partial<Record<ToolState | "waiting", string>> = {
  waiting: "shield",
  running: "loading",
  failed: "error",
  blocked: "circle-slash",
  denied: "circle-slash",
  stopped: "debug-stop",
};

/** The result of such a call is not its tool's, so the tool's renderers have nothing to draw. */
const CUT_SHORT = new Set<ToolState>(["blocked", "denied", "stopped"]);

export function ToolCall({ item }: { item: ToolItem & { id: string } }): ReactNode {
  if (CUT_SHORT.has(item.state)) return <ToolLine item={item} />;
  return (
    <DrawnTool toolCallId={item.toolCallId} name={item.name} footer={<Intervention item={item} />}>
      <ToolLine item={item} />
    </DrawnTool>
  );
}

/** One line, which expands to the call's detail. */
function ToolLine({ item }: { item: ToolItem & { id: string } }): ReactNode {
  const { id, name, toolCallId, subject, location, preview } = item;
  const expanded = useExpanded(id);
  // A nested call's id begins with its caller's.
  const isAsked = useHostState(CARDS).some((card) => toolCallId && `${card.toolCallId}/`.startsWith(`${toolCallId}/`));
  const state = isAsked && (item.state === "running" || item.state === "pending") ? "waiting" : item.state;
  const { icon, verb: agentsVerb } = (item.isSubAgent ? SUB_AGENT : BUILT_IN.get(name)) ?? {
    icon: "tools",
    verb: name,
  };
  const verb = toolCallId === undefined ? "You ran" : agentsVerb;
  return (
    <div className="tool" data-tool={name} data-state={state}>
      <div className="line">
        <button
          type="button"
          className="line-toggle"
          aria-expanded={expanded}
          aria-label={`${verb} ${subject}, ${state}`}
          title={subject}
          onClick={() => setExpanded(id, !expanded)}
        >
          <Icon name={STATE_ICONS[state] ?? icon} spin={state === "running"} />
          <span className="truncate">{verb}</span>
        </button>
        <span className={location || item.isSubAgent ? "subject truncate" : "subject truncate literal"}>
          {location ? <FileLink location={location}>{subject}</FileLink> : subject}
        </span>
        {state === "waiting" ? <span className="outcome">Waiting for approval</span> : <Outcome item={item} />}
        <Icon name={expanded ? "chevron-down" : "chevron-right"} />
      </div>
      <Intervention item={item} />
      {expanded ? (
        <Suspense>
          <Detail id={id} revision={item.revision} Line={ToolLine} />
        </Suspense>
      ) : (
        preview && <div className={state === "running" ? "preview live" : "preview"}>{preview}</div>
      )}
      {item.incident && (
        <div className="intervention">
          <button type="button" className="link-button" onClick={() => runCommand("pier.neverAgain", item.incident)}>
            Never Again…
          </button>
        </div>
      )}
    </div>
  );
}

function Outcome({ item: { outcome, changes, durationMs } }: { item: ToolItem }): ReactNode {
  return (
    <span className="outcome">
      {outcome}
      {durationMs !== undefined && (
        <span className="duration">
          {outcome && " · "}
          {formatDuration(durationMs)}
        </span>
      )}
      {changes && <span className="added"> +{changes.added}</span>}
      {changes && changes.removed > 0 && <span className="removed"> −{changes.removed}</span>}
    </span>
  );
}

function Intervention({ item: { blockedBy, rewrittenBy, address } }: { item: ToolItem }): ReactNode {
  if (blockedBy === undefined && rewrittenBy === undefined) return null;
  return (
    <div className="intervention">
      {rewrittenBy !== undefined && `Rewritten by ${rewrittenBy}. `}
      {blockedBy !== undefined && `Blocked by ${blockedBy}. `}
      {address && (
        <button type="button" className="link-button" onClick={() => runCommand("pier.explainCall", address)}>
          Why?
        </button>
      )}
    </div>
  );
}

function formatDuration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds >= 60) return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
  return ms < 1000 ? `${Math.round(ms)}ms` : `${(ms / 1000).toFixed(1)}s`;
}
