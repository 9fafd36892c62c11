import { isDeepStrictEqual } from "node:util";
import type { Disposable } from "../../../base/emitter.ts";
import { type Frame, FRAME, type RowWatch } from "../../../protocol/surfaces.ts";
import type { AgentSession } from "../../../session/agent-session.ts";
import { FramePacer } from "../../../terminal/frame-pacer.ts";
import { fitLines } from "../../../terminal/frame-tui.ts";
import { limitLines, MAX_LINES } from "../../../terminal/line-limit.ts";
import type { WebviewLink } from "../../page/webview-link.ts";
import type { CallTracker } from "../../transcript/call-tracker.ts";
import { entrySource, type RowSource, toolSource } from "./row-sources.ts";

/** The rows of one session's transcript that extensions draw. Only those that the page shows exist. */
export class Rows implements Disposable {
  readonly #session: AgentSession;
  readonly #tracker: CallTracker;
  readonly #link: WebviewLink;
  /** By the id of the tool call or the entry. */
  readonly #rows = new Map<string, Row>();

  constructor(session: AgentSession, tracker: CallTracker, link: WebviewLink) {
    this.#session = session;
    this.#tracker = tracker;
    this.#link = link;
  }

  watch(watch: RowWatch): void {
    const { kind, id } = watch.target;
    const row =
      this.#rows.get(id) ??
      new Row(this.#link, (invalidate) =>
        kind === "tool" ? toolSource(this.#session, this.#tracker, id, invalidate) : entrySource(this.#session, id),
      );
    this.#rows.set(id, row);
    row.show(watch);
  }

  /** Without an id, all of them: the page has been reset. */
  unwatch(watchId?: string): void {
    for (const [id, row] of this.#rows) {
      if (watchId !== undefined && row.watch?.id !== watchId) continue;
      row.watch = undefined;
      this.#dropIfIdle(id, row);
    }
  }

  callChanged(toolCallId: string): void {
    const row = this.#rows.get(toolCallId);
    if (!row) return;
    row.update();
    this.#dropIfIdle(toolCallId, row);
  }

  dispose(): void {
    for (const row of this.#rows.values()) row.dispose();
    this.#rows.clear();
  }

  #dropIfIdle(id: string, row: Row): void {
    if (row.watch || row.isLive) return;
    row.dispose();
    this.#rows.delete(id);
  }
}

class Row implements Disposable {
  watch: RowWatch | undefined;
  readonly #link: WebviewLink;
  readonly #source: RowSource | undefined;
  readonly #pacer = new FramePacer(
    () => this.#draw(),
    (error) => this.#source?.guard.complain(error),
  );
  #sent: Frame | null | undefined;

  constructor(link: WebviewLink, findSource: (invalidate: () => void) => RowSource | undefined) {
    this.#link = link;
    this.#source = findSource(() => this.#pacer.request());
  }

  get isLive(): boolean {
    return this.#source?.isLive() ?? false;
  }

  show(watch: RowWatch): void {
    this.watch = watch;
    this.#sent = undefined;
    this.#pacer.drawNow();
  }

  update(): void {
    const source = this.#source;
    if (this.watch) this.#pacer.schedule();
    // A renderer that started a timer for a running call stops it when it sees the final result, on screen or not.
    if (source && !source.isLive()) source.guard.attempt(() => source.draw(this.watch?.expanded ?? false));
  }

  dispose(): void {
    this.#pacer.dispose();
  }

  #draw(): boolean {
    const [source, watch] = [this.#source, this.watch];
    if (!watch) return true;
    const frame = source?.guard.attempt(() => compose(source, watch)) ?? null;
    if (isDeepStrictEqual(frame, this.#sent)) return false;
    this.#link.signal(FRAME, { id: watch.id, frame: (this.#sent = frame) });
    return true;
  }
}

function compose(source: RowSource, { columns, expanded }: RowWatch): Frame | undefined {
  const drawn = source.draw(expanded);
  if (!drawn) return undefined;
  const lines = drawn.components.flatMap((part) =>
    limitLines(part.render(columns), MAX_LINES.row, source.guard.complain),
  );
  // A shell around nothing would be an empty box, where the extension wanted the row gone.
  return { lines: fitLines(lines, columns), shell: lines.length > 0 ? drawn.shell : undefined };
}
