import type { ReactNode } from "react";
import { Icon } from "../controls/icon.tsx";
import type { CompletionList } from "./use-completions.ts";

export const POPUP_ID = "completions";

export const optionId = (index: number): string => `${POPUP_ID}-${index}`;

export function CompletionPopup({ list, accept }: CompletionList): ReactNode {
  if (!list) return null;
  return (
    // The field keeps the focus.
    <ul
      id={POPUP_ID}
      className="completions"
      role="listbox"
      aria-label="Suggestions"
      onMouseDown={(event) => event.preventDefault()}
    >
      {list.items.map((item, index) => (
        <li
          key={index}
          id={optionId(index)}
          ref={index === list.selected ? scrollIntoView : undefined}
          role="option"
          aria-selected={index === list.selected}
          title={item.description}
          onClick={() => accept(item)}
        >
          {item.icon && <Icon name={item.icon} />}
          <span className="truncate">{item.label}</span>
          <span className="truncate description">{item.description}</span>
        </li>
      ))}
    </ul>
  );
}

function scrollIntoView(option: HTMLElement | null): void {
  option?.scrollIntoView({ block: "nearest" });
}
