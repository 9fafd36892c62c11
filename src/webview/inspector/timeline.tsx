import { type KeyboardEvent, memo, type ReactNode, useEffect, useLayoutEffect, useRef } from "react";
import type { TraceRecord } from "../../protocol/inspector.ts";
import { Icon } from "../controls/icon.tsx";
import { selectedId as selection } from "./records.ts";
import { StepLine } from "./step.tsx";

/** Scrolled this near to the end, the list follows what is added. */
const END_MARGIN = 24;

export function Timeline(props: { records: TraceRecord[]; selectedId: number | undefined; empty: string }): ReactNode {
  const { records, selectedId, empty } = props;
  const list = useRef<HTMLDivElement>(null);
  const follows = useRef(true);
  const rowOf = (id: number | undefined): HTMLElement | null | undefined =>
    list.current?.querySelector(`[data-id="${id}"] .heading`);

  useLayoutEffect(() => {
    if (follows.current && selectedId === undefined) list.current?.scrollTo({ top: list.current.scrollHeight });
  }, [records, selectedId]);
  useEffect(() => void rowOf(selectedId)?.parentElement?.scrollIntoView({ block: "nearest" }), [selectedId]);

  const index = records.findIndex(({ id }) => id === selectedId);
  const tabStop = records[index] ?? records.at(-1);
  const onKeyDown = (event: KeyboardEvent): void => {
    const from = index < 0 ? records.length : index;
    const moves: Record<string, number> = { ArrowUp: from - 1, ArrowDown: from + 1, Home: 0, End: records.length - 1 };
    const target = records[moves[event.key] ?? -1];
    if (event.key === "Escape") selection.set(undefined);
    if (!target) return;
    event.preventDefault();
    selection.set(target.id);
    rowOf(target.id)?.focus();
  };

  return (
    <div
      className="timeline"
      ref={list}
      onKeyDown={onKeyDown}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) =>
        (follows.current = scrollHeight - scrollTop - clientHeight < END_MARGIN)
      }
    >
      {records.length === 0 && <p className="empty muted">{empty}</p>}
      {bySection(records).map(({ id, title, time, members }) => (
        <section key={id} role="group" aria-label={title}>
          <h2>
            {title}
            <time className="muted">{new Date(time).toLocaleTimeString()}</time>
          </h2>
          {members.map((record) => (
            <RecordRow
              key={record.id}
              record={record}
              isSelected={record.id === selectedId}
              isTabStop={record === tabStop}
            />
          ))}
        </section>
      ))}
    </div>
  );
}

function bySection(records: TraceRecord[]): { id: number; title: string; time: number; members: TraceRecord[] }[] {
  const sections: ReturnType<typeof bySection> = [];
  for (const record of records) {
    if (sections.at(-1)?.id !== record.section.id) sections.push({ ...record.section, time: record.time, members: [] });
    sections.at(-1)?.members.push(record);
  }
  return sections;
}

const RecordRow = memo(function RecordRow(props: { record: TraceRecord; isSelected: boolean; isTabStop: boolean }) {
  const { record, isSelected, isTabStop } = props;
  const tabIndex = isTabStop ? 0 : -1;
  return (
    <div
      className={isSelected ? "record selected" : "record"}
      data-id={record.id}
      data-event={record.type === "event" ? record.event : "request"}
      onClick={() => selection.set(record.id)}
    >
      <button type="button" className="heading" aria-current={isSelected} tabIndex={tabIndex}>
        <RecordTitle record={record} />
      </button>
      {record.type === "event" &&
        record.steps.map((step, index) => <StepLine key={index} {...{ record, step, index, tabIndex }} />)}
    </div>
  );
});

export function RecordTitle({ record }: { record: TraceRecord }): ReactNode {
  if (record.type === "request") {
    return (
      <>
        <Icon name="arrow-up" />
        <span className="name">Request</span>
        <span className="spacer truncate muted">{record.model}</span>
      </>
    );
  }
  return (
    <>
      <Icon name="symbol-event" />
      <code className="name">{record.event}</code>
      <span className="spacer truncate muted">
        {record.subject} {record.count > 1 && `× ${record.count}`}
      </span>
      <span className="kind" data-kind={record.kind}>
        {record.kind}
      </span>
    </>
  );
}
