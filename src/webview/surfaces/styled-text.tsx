import { type CSSProperties, memo, type ReactNode } from "react";
import { parseLine, type Run } from "./ansi.ts";
import "./surfaces.css";

/** Characters that take two cells in a terminal, whatever width the fallback font gives them. */
const WIDE =
  /(\p{Extended_Pictographic}(?:\uFE0F|\p{Emoji_Modifier})?(?:\u200D\p{Extended_Pictographic}\uFE0F?)+|\p{RI}{2}|\p{Emoji_Presentation}(?:\uFE0F|\p{Emoji_Modifier})?|\p{Extended_Pictographic}\uFE0F|[\u2E80-\u303E\u3041-\uA4CF\uAC00-\uD7A3\uF900-\uFAFF\uFF01-\uFF60])/u;

/** Lines of terminal text, as text that can be selected. `wrap` is for lines that were not made for this width. */
export function StyledText({ lines, wrap }: { lines: readonly string[]; wrap?: boolean }): ReactNode {
  return (
    <div className={wrap ? "styled-text wrap" : "styled-text"}>
      {lines.map((line, index) => (
        <Line key={index} line={line} />
      ))}
    </div>
  );
}

export const StyledSpans = memo(function StyledSpans({ line }: { line: string }): ReactNode {
  return parseLine(line).map((run, index) => {
    const Tag = run.link ? "a" : "span";
    return (
      <Tag key={index} href={run.link} title={run.link} style={cssOf(run)}>
        {run.text.split(WIDE).map((part, at) =>
          at % 2 === 0 ? (
            part
          ) : (
            <span key={at} className="wide">
              {part}
            </span>
          ),
        )}
      </Tag>
    );
  });
});

function Line({ line }: { line: string }): ReactNode {
  return (
    <div className="styled-line">
      <StyledSpans line={line} />
    </div>
  );
}

function cssOf({ foreground, background, ...run }: Run): CSSProperties {
  const decorations = [run.underline && "underline", run.strikethrough && "line-through"].filter(Boolean);
  return {
    color: run.inverse ? (background ?? "var(--screen-background)") : foreground,
    backgroundColor: run.inverse ? (foreground ?? "var(--vscode-foreground)") : background,
    fontWeight: run.bold ? "bold" : undefined,
    fontStyle: run.italic ? "italic" : undefined,
    opacity: run.dim ? 0.7 : undefined,
    textDecorationLine: decorations.join(" ") || undefined,
  };
}
