import { memo, type ReactNode, Suspense } from "react";
import { Gradual } from "./gradual.tsx";
import { Highlighted } from "./highlighted.tsx";
import { pieces } from "../../protocol/pieces.ts";

const PIECE_SIZE = 2000;
/** Before a line that is not indented a string or comment is least likely to be open. */
const BOUNDARIES = [/\n\n(?=\S)/, /\n(?=\S)/, /\n/];

/** Plain at first, and coloured once the highlighter has loaded. */
export function Code({ text, language }: { text: string; language?: string }): ReactNode {
  const parts = pieces(text, PIECE_SIZE, ...BOUNDARIES).map((text) => ({ text, language }));
  return (
    <pre tabIndex={0}>
      <Gradual parts={parts} sizeOf={({ text }) => text.length} draw={drawPiece} />
    </pre>
  );
}

const drawPiece = (piece: { text: string; language?: string }, key: number): ReactNode => (
  <Piece key={key} {...piece} />
);

const Piece = memo(function Piece({ text, language }: { text: string; language?: string }): ReactNode {
  return (
    <code>
      <Suspense fallback={text}>{language ? <Highlighted text={text} language={language} /> : text}</Suspense>
    </code>
  );
});
