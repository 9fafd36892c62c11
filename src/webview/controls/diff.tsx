import { type CSSProperties, type ReactNode, useMemo } from "react";

interface DiffLine {
  kind: "added" | "removed" | "context" | "gap";
  number?: number;
  text: string;
}

const SIGNS = { added: "+", removed: "−", context: "", gap: "" };

/** A unified patch, with line numbers: the old file's for removed lines and the new file's for the rest. */
export function Diff({ patch }: { patch: string }): ReactNode {
  const lines = useMemo(() => readPatch(patch), [patch]);
  const digits = String(lines.reduce((most, { number = 0 }) => Math.max(most, number), 0)).length;
  return (
    <div className="diff" style={{ "--digits": digits } as CSSProperties}>
      {lines.map(({ kind, number, text }, index) => (
        <div key={index} className={`diff-line ${kind}`} data-line={number} data-sign={SIGNS[kind]}>
          {kind === "added" ? <ins>{text}</ins> : kind === "removed" ? <del>{text}</del> : <span>{text}</span>}
        </div>
      ))}
    </div>
  );
}

/** Lenient, since an approval must show every line that it is given. Only the file names before a first hunk are left out. */
function readPatch(patch: string): DiffLine[] {
  const rows = patch.replace(/\n$/, "").split(/\r?\n/);
  const firstHunk = rows.findIndex((row) => row.startsWith("@@"));
  let [before, after] = [1, 1];
  return rows.slice(Math.max(firstHunk, 0)).flatMap((row, index): DiffLine[] => {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(row);
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      return index === 0 ? [] : [{ kind: "gap", text: "⋯" }];
    }
    const text = row.slice(1);
    if (row.startsWith("+")) return [{ kind: "added", number: after++, text }];
    if (row.startsWith("-")) return [{ kind: "removed", number: before++, text }];
    if (!row.startsWith(" ")) return [{ kind: "gap", text: row }];
    before++;
    return [{ kind: "context", number: after++, text }];
  });
}
