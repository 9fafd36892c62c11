import { lazy, type ReactNode, Suspense } from "react";
import { SelectionKeeper } from "./selection-keeper.tsx";

const Markdown = lazy(() => import("./markdown.tsx"));

/** Markdown, whose parser stays out of the way of the composer's first paint. */
export function Prose({ text }: { text: string }): ReactNode {
  return (
    <SelectionKeeper className="prose">
      <Suspense fallback={<p className="plain-text">{text}</p>}>
        <Markdown text={text} />
      </Suspense>
    </SelectionKeeper>
  );
}
