import { type KeyboardEvent, type MouseEvent, type ReactNode, useEffect, useState } from "react";
import { STATUS } from "../../protocol/chat.ts";
import { focusComposer, onDidAct } from "../page/focus.ts";
import { IconButton } from "../controls/buttons.tsx";
import { useHostState } from "../page/host.ts";
import { useStore } from "../page/store.ts";
import { Welcome } from "./welcome.tsx";
import { FindBar } from "./find-bar.tsx";
import { ItemView } from "./item-view.tsx";
import { Scroller } from "./scroller.ts";
import { itemWindow, onReveal } from "./window.ts";

export function Transcript(): ReactNode {
  const { items, hasEarlier, generation } = useStore(itemWindow);
  const { phase, model } = useHostState(STATUS);
  const [scroller] = useState(() => new Scroller());
  const isAway = useStore(scroller.isAway);
  useEffect(() => void scroller.toEnd(), [scroller, generation]);
  useEffect(() => onDidAct(() => void scroller.toEnd()), [scroller]);
  const [revealed, setRevealed] = useState<string>();
  useEffect(() => onReveal((id) => void scroller.reveal(id).then(() => setRevealed(id))), [scroller]);
  useEffect(() => onDidAct(() => setRevealed(undefined)), []);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Escape") focusComposer();
    else if (event.key === "Home") void scroller.toStart();
    else if (event.key === "End") void scroller.toEnd();
    else return;
    event.preventDefault();
  };
  // What the user opens must grow downward from where they clicked.
  const onClick = ({ target }: MouseEvent): void => {
    if (target instanceof Element && target.closest("[aria-expanded=false]") && phase !== "working") scroller.hold();
  };
  const hasBegun = hasEarlier || items.some(({ kind }) => kind !== "notice" && kind !== "customEntry");

  return (
    <div className="transcript">
      <FindBar scroller={scroller} />
      <div
        ref={scroller.attach}
        className="viewport"
        role="log"
        aria-label="Conversation"
        aria-live="off"
        tabIndex={0}
        onKeyDown={onKeyDown}
        onClickCapture={onClick}
      >
        <div className="items column">
          {generation > 0 && !hasBegun && <Welcome />}
          {items.map((item) => (
            <ItemView key={item.id} item={item} isRevealed={item.id === revealed} />
          ))}
          {hasBegun && !model && <Welcome />}
        </div>
      </div>
      {isAway && (
        <div className="to-end">
          <IconButton
            icon="arrow-down"
            label="Scroll to the end"
            onClick={() => void scroller.toEnd().then(focusComposer)}
          />
        </div>
      )}
    </div>
  );
}
