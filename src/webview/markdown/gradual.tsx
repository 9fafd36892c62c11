import { memo, type ReactNode, useEffect, useState } from "react";

/** In characters: what can be drawn in a small part of a frame. */
const BATCH_SIZE = 1000;
/** A series of no more batches than this is drawn whole. */
const FEW_BATCHES = 6;

interface Series<Part> {
  parts: readonly Part[];
  /** Must be the same function at every render. */
  draw: (part: Part, index: number) => ReactNode;
  /** Puts each batch in an element of its own. A browser styles, lays out and paints thousands of siblings slowly. */
  isBoxed?: boolean;
}

/**
 * Draws both ends of a long series at once, and the middle in idle moments. So text that comes in a burst, or a long
 * reply that is opened, shows its end at once and never holds up typing.
 */
export function Gradual<Part>({
  parts,
  sizeOf,
  draw,
  isBoxed,
}: Series<Part> & { sizeOf: (part: Part) => number }): ReactNode {
  const starts: number[] = [];
  let size = Infinity;
  parts.forEach((part, index) => {
    if (size >= BATCH_SIZE) {
      starts.push(index);
      size = 0;
    }
    size += sizeOf(part);
  });
  return starts.map((start, index) => (
    <Batch
      key={index}
      parts={parts.slice(start, starts[index + 1])}
      draw={draw as Series<unknown>["draw"]}
      isBoxed={isBoxed}
      isUrgent={starts.length <= FEW_BATCHES || index === 0 || index >= starts.length - 2}
    />
  ));
}

const Batch = memo(
  function Batch({ parts, draw, isBoxed, isUrgent }: Series<unknown> & { isUrgent: boolean }): ReactNode {
    const [isDrawn, setDrawn] = useState(isUrgent);
    useEffect(() => (isDrawn ? undefined : whenIdle(() => setDrawn(true))), [isDrawn]);
    const drawn = (isDrawn || isUrgent) && parts.map(draw);
    return isBoxed ? <div className="batch">{drawn}</div> : drawn;
  },
  ({ parts: before }, { parts }) => before.length === parts.length && before.every((part, at) => part === parts[at]),
);

const waiting: (() => void)[] = [];
let isScheduled = false;

/** One task to a frame, the latest first: that is the nearest to where the user looks. Returns the way to cancel. */
function whenIdle(task: () => void): () => void {
  waiting.push(task);
  schedule();
  return () => void (waiting.includes(task) && waiting.splice(waiting.indexOf(task), 1));
}

function schedule(): void {
  if (isScheduled || waiting.length === 0) return;
  isScheduled = true;
  const next = (): void => {
    isScheduled = false;
    waiting.pop()?.();
    schedule();
  };
  // Safari has no idle callbacks.
  requestAnimationFrame(() => ("requestIdleCallback" in window ? requestIdleCallback(next, { timeout: 100 }) : next()));
}
