import Anser from "anser";
import { type CSSProperties, type ReactNode, useMemo } from "react";

/** What a command printed, in the colours of VS Code's terminal. */
export function Output({ text }: { text: string }): ReactNode {
  const runs = useMemo(() => Anser.ansiToJson(lastOfEachLine(text), { use_classes: true, remove_empty: true }), [text]);
  return (
    <pre>
      {runs.map((run, index) => (
        <span key={index} className={run.decorations.map((name) => `ansi-${name}`).join(" ")} style={colours(run)}>
          {run.content}
        </span>
      ))}
    </pre>
  );
}

/** A progress bar redraws its line after a carriage return. */
function lastOfEachLine(text: string): string {
  const lines = text.trimEnd().split(/\r?\n/);
  return lines.map((line) => line.slice(line.lastIndexOf("\r", line.length - 2) + 1)).join("\n");
}

function colours({ fg, bg, fg_truecolor, bg_truecolor }: Anser.AnserJsonEntry): CSSProperties {
  return { color: colour(fg, fg_truecolor), backgroundColor: colour(bg, bg_truecolor) };
}

function colour(name: string | null, rgb: string | null): string | undefined {
  if (!name) return undefined;
  if (name === "ansi-truecolor") return `rgb(${rgb})`;
  const index = /^ansi-palette-(\d+)$/.exec(name)?.[1];
  if (index) return `rgb(${Anser.ansiToJson(`\x1b[38;5;${index}m.`).at(-1)?.fg})`;
  return `var(--vscode-terminal-${name.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase())})`;
}
