import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { FIND, OPEN_FIND } from "../../protocol/transcript.ts";
import { focusComposer, isComposing } from "../page/focus.ts";
import { IconButton } from "../controls/buttons.tsx";
import { request, useSignal } from "../page/host.ts";
import { markMatches } from "./find-marks.ts";
import type { Scroller } from "./scroller.ts";

export function FindBar({ scroller }: { scroller: Scroller }): ReactNode {
  const [openings, setOpenings] = useState(0);
  useSignal(OPEN_FIND, () => setOpenings(openings + 1));
  useEffect(() => {
    const onKeyDown = (event: globalThis.KeyboardEvent): void => {
      const modifier = navigator.userAgent.includes("Mac") ? event.metaKey : event.ctrlKey;
      if (event.key !== "f" || !modifier || event.altKey || event.defaultPrevented) return;
      // VS Code listens on the window, and would open the editor's Find as well.
      event.stopPropagation();
      event.preventDefault();
      setOpenings((count) => count + 1);
    };
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, []);
  const close = (): void => {
    setOpenings(0);
    focusComposer();
  };
  return openings > 0 && <Search scroller={scroller} openings={openings} close={close} />;
}

interface Results {
  query: string;
  items: { id: string; count: number }[];
  total: number;
  /** Among all matches, from 0. */
  index: number;
}

function Search({ scroller, openings, close }: { scroller: Scroller; openings: number; close: () => void }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [results, setResults] = useState<Results>();
  useEffect(() => input.current?.select(), [openings]);
  useEffect(() => {
    if (!results) return;
    let nth = results.index;
    const item = results.items.find(({ count }) => nth < count || void (nth -= count));
    return item && markMatches(scroller, results.query, item.id, nth);
  }, [scroller, results]);

  /** Asks again at each step, since the conversation may have grown. A new search starts at the newest match. */
  const search = async (step: number): Promise<void> => {
    const query = input.current?.value ?? "";
    const items = await request(FIND, { query });
    if (query !== input.current?.value) return;
    const total = items.reduce((sum, { count }) => sum + count, 0);
    setResults((last) => {
      const index = last?.query === query ? last.index + step : -1;
      return query ? { query, items, total, index: total && (index + total) % total } : undefined;
    });
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (isComposing(event)) return;
    if (event.key === "Escape") close();
    else if (event.key === "Enter" && event.target === input.current) void search(event.shiftKey ? 1 : -1);
  };

  return (
    <div className="find" role="search" onKeyDown={onKeyDown}>
      <input
        ref={input}
        className="field"
        aria-label="Find in chat"
        placeholder="Find"
        autoFocus
        onChange={() => void search(0)}
      />
      <span className="find-count" role="status">
        {results && (results.total > 0 ? `${results.index + 1} of ${results.total}` : "No results")}
      </span>
      <IconButton icon="arrow-up" label="Earlier match (Enter)" onClick={() => void search(-1)} />
      <IconButton icon="arrow-down" label="Later match (Shift+Enter)" onClick={() => void search(1)} />
      <IconButton icon="close" label="Close Find (Escape)" onClick={close} />
    </div>
  );
}
