import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { ANSWER_CARD, type Card, CARD_TEXTS, CARD_TYPED, CARDS, REVEAL_CARD } from "../protocol/cards.ts";
import { focusComposer, isComposing, keyboardIsFree, noteAct, recoverFocus } from "./page/focus.ts";
import { Button, IconButton } from "./controls/buttons.tsx";
import { Diff } from "./controls/diff.tsx";
import { Icon } from "./controls/icon.tsx";
import { DenyReason } from "./deny-reason.tsx";
import { Code } from "./markdown/code.tsx";
import { useIsMoving } from "./page/stray-clicks.ts";
import { hostNow, hostState, request, useHostState, useSignal } from "./page/host.ts";

/** What waits for the user. Unless their own command opened it, a card takes keys only once they have moved into it. */
export function Cards(): ReactNode {
  const cards = useHostState(CARDS);
  const list = useRef<HTMLDivElement>(null);
  const isMoving = useIsMoving(cards.map(({ id }) => id).join(), list);
  if (cards.length === 0) return null;
  return (
    <div ref={list} className="cards">
      {cards.map((card) => (
        <CardView key={card.id} card={card} isMoving={isMoving} />
      ))}
    </div>
  );
}

function CardView({ card, isMoving }: { card: Card; isMoving: boolean }): ReactNode {
  const { id, kind, title, source, detail, body, field, choices, links = [], layout = "buttons", expiresAt } = card;
  const titleId = useId();
  const element = useRef<HTMLDivElement>(null);
  const explain = useRef<HTMLButtonElement>(null);
  const [text, setText] = useState(hostState(CARD_TEXTS)[id] ?? field?.value);
  const [given, setGiven] = useState(field?.value);
  const [isExplaining, setExplaining] = useState(!field && Boolean(text));
  if (given !== field?.value) {
    setGiven(field?.value);
    setText(field?.value);
  }

  const { takesFocus = false } = card;
  useEffect(() => {
    if (!takesFocus) return;
    if (keyboardIsFree()) focusCard(element.current);
    return recoverFocus;
  }, [takesFocus]);

  useSignal(REVEAL_CARD, (revealed) => {
    if (revealed.id !== id) return;
    element.current?.scrollIntoView({ block: "nearest" });
    element.current?.animate([{ boxShadow: "inset 0 0 0 3px var(--vscode-focusBorder)" }, {}], 1500);
  });

  const send = (choice?: string): void => void request(ANSWER_CARD, { id, choice, text });
  const settle = (choice?: string): void => {
    send(choice);
    noteAct();
    // Keys that are meant for the next question of a sequence must not reach the composer meanwhile.
    if (!takesFocus) focusComposer();
  };
  const type = (typed: string): void => {
    setText(typed);
    void request(CARD_TYPED, { id, text: typed });
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (isComposing(event)) return;
    if (event.key === "Escape") settle();
    else if (!moveAmongChoices(event)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  const onFieldKey = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || isComposing(event) || (field?.multiline && !event.ctrlKey && !event.metaKey)) return;
    event.preventDefault();
    settle((choices.find(({ primary }) => primary) ?? choices[0])?.id);
  };
  const stopExplaining = (): void => {
    type("");
    flushSync(() => setExplaining(false));
    explain.current?.focus();
  };
  const Field = field?.multiline ? "textarea" : "input";

  return (
    <div
      ref={element}
      className="card"
      role="group"
      aria-labelledby={titleId}
      data-card={kind}
      data-home={takesFocus}
      onKeyDownCapture={ignoreHeldEnter}
      onKeyDown={onKeyDown}
    >
      <div className="card-header">
        <Icon name={kind === "approval" ? "shield" : "question"} />
        <div id={titleId} className="card-title plain-text">
          {title}
        </div>
        {expiresAt !== undefined && <Countdown until={expiresAt} />}
        {kind === "question" && (
          <IconButton icon="close" label="Dismiss" aria-disabled={isMoving} onClick={() => settle()} />
        )}
      </div>
      {(detail ?? source) && <div className="muted plain-text">{[source, detail].filter(Boolean).join(" · ")}</div>}
      {body && (
        <div
          className="card-body panel"
          role="group"
          aria-label={body.type === "diff" ? "Change" : "Details"}
          tabIndex={0}
        >
          {body.type === "diff" ? (
            <Diff patch={body.text} />
          ) : body.language ? (
            <Code text={body.text} language={body.language} />
          ) : (
            <pre>{body.text}</pre>
          )}
        </div>
      )}
      {field && (
        <Field
          className="field"
          type={field.isPassword ? "password" : undefined}
          aria-labelledby={titleId}
          placeholder={field.placeholder}
          value={text}
          onChange={({ target }: { target: { value: string } }) => type(target.value)}
          onKeyDown={onFieldKey}
        />
      )}
      {isExplaining && (
        <DenyReason reason={text ?? ""} setReason={type} deny={() => settle(card.takesReason)} back={stopExplaining} />
      )}
      <div
        className={layout === "list" ? "choices choice-list" : "choices button-row"}
        role="group"
        aria-disabled={isMoving}
        hidden={isExplaining}
      >
        {choices.map(({ id: choice, label, primary }) => (
          <Button key={choice} primary={primary} onClick={() => settle(choice)}>
            {label}
          </Button>
        ))}
        {card.takesReason !== undefined && (
          <button ref={explain} type="button" className="link-button" onClick={() => setExplaining(true)}>
            Say Why Not…
          </button>
        )}
        {links.map(({ id: link, label }) => (
          <button key={link} type="button" className="link-button" onClick={() => send(link)}>
            {label}
          </button>
        ))}
      </div>
    </div>
  );
}

function focusCard(card: HTMLElement | null): void {
  const control = card?.querySelector<HTMLElement>(".field, .choices button");
  control?.focus();
  if (control instanceof HTMLTextAreaElement || control instanceof HTMLInputElement)
    control.setSelectionRange(control.value.length, control.value.length);
}

/** The Enter that sent a command, or answered one question, must not answer the next by being held. */
function ignoreHeldEnter(event: KeyboardEvent): void {
  if (
    event.key !== "Enter" ||
    !event.repeat ||
    (event.target instanceof HTMLTextAreaElement && !event.ctrlKey && !event.metaKey)
  )
    return;
  event.preventDefault();
  event.stopPropagation();
}

/** Arrow keys go round the choices. Says whether the key was one of them. */
function moveAmongChoices({ key, target }: KeyboardEvent): boolean {
  const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[key];
  if (!step || !(target instanceof HTMLButtonElement) || !target.parentElement?.matches(".choices")) return false;
  const buttons = [...target.parentElement.querySelectorAll("button")];
  buttons.at((buttons.indexOf(target) + step) % buttons.length)?.focus();
  return true;
}

function Countdown({ until }: { until: number }): ReactNode {
  const [now, setNow] = useState(hostNow);
  useEffect(() => {
    const timer = setInterval(() => setNow(hostNow()), 250);
    return () => clearInterval(timer);
  }, []);
  return (
    <span className="countdown muted" role="timer" title="Time left to answer">
      {Math.max(0, Math.ceil((until - now) / 1000))}s
    </span>
  );
}
