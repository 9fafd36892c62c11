import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { type BreakRow, CLOSE_CONTEXT, type ContextPicture } from "../../protocol/context.ts";
import { IconButton, runCommand } from "../controls/buttons.tsx";
import { Callout } from "../controls/callout.tsx";
import { keyboardIsFree } from "../page/focus.ts";
import { request } from "../page/host.ts";
import { count, money } from "./amounts.tsx";
import { Sources } from "./sources.tsx";

export default function Picture(props: ContextPicture & { takesFocus: boolean }): ReactNode {
  const { request: last, rows, breaks, takesFocus } = props;
  const section = useRef<HTMLElement>(null);
  useEffect(() => {
    // After `/context` the composer is empty, though it was written in last.
    const isFree =
      keyboardIsFree() || (document.hasFocus() && document.querySelector("textarea:focus:placeholder-shown"));
    if (takesFocus && isFree) section.current?.focus();
  }, [takesFocus]);
  const close = (): void => {
    void request(CLOSE_CONTEXT, null);
    document.querySelector<HTMLElement>(".context-use")?.focus();
  };
  const onKeyDown = ({ key }: KeyboardEvent): void => void (key === "Escape" && close());
  const [latest, ...earlier] = breaks;
  return (
    <section ref={section} className="context-picture" aria-label="Context" tabIndex={-1} onKeyDown={onKeyDown}>
      <div className="toolbar">
        <h2>Last request</h2>
        <span className="truncate muted">{last?.model}</span>
        <span className="spacer" />
        <IconButton icon="close" label="Close Context" title="Close (Escape)" onClick={close} />
      </div>
      <div className="context-body">
        {last ? (
          <Totals {...last} />
        ) : (
          <p className="muted">Send a message, and this shows what each part of it cost.</p>
        )}
        {latest && <Break {...latest} />}
        {earlier.length > 0 && (
          <details className="context-earlier">
            <summary>{earlier.length === 1 ? "1 earlier cause" : `${earlier.length} earlier causes`}</summary>
            {earlier.map((row) => (
              <Break key={row.cause} {...row} />
            ))}
          </details>
        )}
        <Sources rows={rows} />
        {last && (
          <p className="muted">
            ~ marks an estimate
            {last.isCounted ? ", scaled to the provider's count." : ". The provider has given no count."}
            {last.isRebuilt && " This request was read from the history, without what extensions changed on its way."}
          </p>
        )}
      </div>
    </section>
  );
}

function Totals({ input, output, isCounted }: NonNullable<ContextPicture["request"]>): ReactNode {
  const priced = (cost: number | undefined): string => (cost === undefined ? "" : `, ${money(cost)}`);
  const details = [
    input.cacheRead > 0 && `${count(input.cacheRead)} read from the cache`,
    input.cacheWrite > 0 && `${count(input.cacheWrite)} written to the cache`,
    output.tokens > 0 && `Reply: ${count(output.tokens)} tokens${priced(output.cost)}`,
  ].filter(Boolean);
  return (
    <p>
      <strong>{`${isCounted ? "" : "~"}${count(input.tokens)} tokens${priced(input.cost)}`}</strong>
      <br />
      <span className="muted">{details.join(" · ")}</span>
    </p>
  );
}

function Break({ cause, by, tokens, cost, times, ago }: BreakRow): ReactNode {
  const when = ago === 0 ? "on this request" : ago === 1 ? "1 request earlier" : `${ago} requests earlier`;
  const extra = cost === undefined ? "" : `, for ~${money(cost)} more`;
  return (
    <Callout severity={tokens > 0 ? "warning" : "info"}>
      <strong>{times === 1 ? `The cache broke ${when}.` : `The cache broke ${times} times, last ${when}.`}</strong>{" "}
      {cause} {tokens > 0 ? `~${count(tokens)} tokens were processed again${extra}.` : "Nothing was processed again."}{" "}
      {by && (
        <button type="button" className="link-button" onClick={() => runCommand("pier.openCacheBreak", cause)}>
          Open {by.extension}
        </button>
      )}
    </Callout>
  );
}
