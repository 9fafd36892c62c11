import { lazy, memo, type ReactNode, Suspense } from "react";
import { pieces } from "./pieces.ts";

const Highlighted = lazy(() => import("./highlighted.tsx"));

const PIECE_SIZE = 2000;
/** Before a line that is not indented a string or comment is least likely to be open. */
const BOUNDARIES = [/\n\n(?=\S)/, /\n(?=\S)/, /\n/];

/** Plain at first, and coloured once the highlighter has loaded. */
export function Code({ text, language }: { text: string; language?: string }): ReactNode {
  return (
    <pre tabIndex={0}>
      {pieces(text, PIECE_SIZE, ...BOUNDARIES).map((piece, index) => (
        <Piece key={index} text={piece} language={language} />
      ))}
    </pre>
  );
}

const Piece = memo(function Piece({ text, language }: { text: string; language?: string }): ReactNode {
  return (
    <code>
      <Suspense fallback={text}>{language ? <Highlighted text={text} language={language} /> : text}</Suspense>
    </code>
  );
});
