import { type ReactNode, useEffect, useId, useRef, useState } from "react";
import { type Amount, type SourceKind, type SourceRow, SWITCH_SOURCE } from "../../protocol/context.ts";
import { Button } from "../controls/buttons.tsx";
import { Callout } from "../controls/callout.tsx";
import { Icon } from "../controls/icon.tsx";
import { request } from "../page/host.ts";
import { Estimate } from "./amounts.tsx";

/** In the order of a request. */
const GROUPS: [SourceKind, string][] = [
  ["tool", "Tools"],
  ["mcp", "MCP servers"],
  ["pier", "Pier's prompt"],
  ["instructions", "Instructions"],
  ["skill", "Skills"],
  ["extension", "Extensions"],
  ["attachment", "Attachments"],
  ["conversation", "Conversation"],
  ["result", "Tool results"],
];

function sum(rows: SourceRow[]): Amount {
  const tokens = rows.reduce((all, row) => all + row.tokens, 0);
  const costs = rows.flatMap(({ cost }) => cost ?? []);
  return { tokens, cost: costs.length > 0 ? costs.reduce((all, cost) => all + cost) : undefined };
}

export function Sources({ rows }: { rows: SourceRow[] }): ReactNode {
  const total = sum(rows).tokens || 1;
  return (
    <div>
      {GROUPS.map(([kind, title]) => {
        const members = rows.filter((row) => (row.owner ?? row).kind === kind);
        if (members.length === 0) return null;
        const amount = sum(members);
        const off = members.filter((row) => row.switch?.on === false).length;
        return (
          <details key={kind} className="context-group">
            <summary className="context-line">
              <Icon name="chevron-right" />
              <span className="truncate">
                {title} {off > 0 && <span className="muted">{off} off</span>}
              </span>
              {amount.tokens > 0 && <Estimate {...amount} />}
              <Bar share={amount.tokens / total} />
            </summary>
            <List rows={members} />
          </details>
        );
      })}
    </div>
  );
}

/** An extension's tools stand under it, and count towards it. */
function List({ rows, owner }: { rows: SourceRow[]; owner?: SourceRow }): ReactNode {
  const items = rows
    .filter((row) => row.owner?.key === owner?.key)
    .map((row) => {
      const tools = rows.filter((other) => other.owner?.key === row.key);
      return { row: { ...row, ...sum([row, ...tools]) }, tools };
    })
    .sort((a, b) => b.row.tokens - a.row.tokens);
  return (
    <ul>
      {items.map(({ row, tools }) => (
        <li key={row.id}>
          <Row row={row} />
          {tools.length > 0 && <List rows={tools} owner={row} />}
        </li>
      ))}
    </ul>
  );
}

function Bar({ share }: { share: number }): ReactNode {
  return (
    <svg className="context-bar" aria-hidden>
      <rect width={`${share * 100}%`} height="100%" />
    </svg>
  );
}

function Row({ row }: { row: SourceRow }): ReactNode {
  const { id, label, detail, switch: control } = row;
  const [isAsking, setIsAsking] = useState(false);
  const box = useRef<HTMLInputElement>(null);
  const note = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (isAsking) note.current?.scrollIntoView({ block: "nearest" });
  }, [isAsking]);
  const boxId = useId();
  const lasts = control?.isSaved ? "in every chat" : "in this chat";
  const set = (on: boolean, isConfirmed = false): void => void request(SWITCH_SOURCE, { id, on, isConfirmed });
  const answer = (isConfirmed: boolean): void => {
    if (isConfirmed) set(false, true);
    setIsAsking(false);
    box.current?.focus();
  };
  return (
    <>
      <div className="context-line">
        {control ? (
          <input
            ref={box}
            id={boxId}
            type="checkbox"
            checked={control.on}
            title={control.on ? `Switch off ${lasts}` : "Switch on again"}
            onChange={() => (control.on && control.warning ? setIsAsking(true) : set(!control.on))}
          />
        ) : (
          <span />
        )}
        <label className="truncate" htmlFor={control && boxId} title={[label, detail].filter(Boolean).join(", ")}>
          {label} <span className="muted">{detail}</span>
        </label>
        {row.tokens > 0 && <Estimate {...row} />}
      </div>
      <div ref={note} className="context-note" role="status">
        {control?.on === false && <span className="muted">Off {lasts}.</span>}
        {isAsking && (
          <Callout severity="warning">
            {control?.warning}
            <div className="button-row">
              <Button onClick={() => answer(false)}>Keep It On</Button>
              <Button onClick={() => answer(true)}>Switch Off Anyway</Button>
            </div>
          </Callout>
        )}
      </div>
    </>
  );
}
