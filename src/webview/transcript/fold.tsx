import type { ReactNode } from "react";
import { Icon } from "../controls/icon.tsx";
import { Prose } from "../markdown/prose.tsx";
import { setExpanded, useExpanded } from "./expansion.ts";

/** Markdown behind one line. */
export function Fold({ id, icon, title, text }: { id: string; icon: string; title: string; text: string }): ReactNode {
  const expanded = useExpanded(id);
  return (
    <>
      <div className="line">
        <button
          type="button"
          className="line-toggle"
          aria-expanded={expanded}
          onClick={() => setExpanded(id, !expanded)}
        >
          <Icon name={icon} />
          <span className="truncate">{title}</span>
        </button>
        <Icon name={expanded ? "chevron-down" : "chevron-right"} />
      </div>
      {expanded && (
        <div className="folded">
          <Prose text={text} />
        </div>
      )}
    </>
  );
}
