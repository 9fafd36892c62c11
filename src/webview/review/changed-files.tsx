import { type ReactNode, useState } from "react";
import { CHANGED_FILES, type ChangedFile } from "../../protocol/review.ts";
import { Button, IconButton, runCommand } from "../controls/buttons.tsx";
import { Icon } from "../controls/icon.tsx";
import { useHostState } from "../page/host.ts";
import { useIsMoving } from "../page/stray-clicks.ts";
import { Hunks } from "./hunks.tsx";

const STATUS_WORDS = { added: "new", deleted: "deleted", modified: "" };

/** The changes that wait to be kept or undone, above the composer. */
export function ChangedFiles(): ReactNode {
  const { files, total } = useHostState(CHANGED_FILES);
  const [expanded, setExpanded] = useState(false);
  const isMoving = useIsMoving(files.map(({ path }) => path).join("\n"));
  if (total === 0) return null;
  const sum = (side: "added" | "removed"): number => files.reduce((all, { lines }) => all + (lines?.[side] ?? 0), 0);
  return (
    <section className="changed-files" aria-label="Changed files">
      <div className="toolbar">
        <button type="button" className="row-name" aria-expanded={expanded} onClick={() => setExpanded(!expanded)}>
          <Icon name={expanded ? "chevron-down" : "chevron-right"} />
          <span className="changed-summary">
            <span>{total === 1 ? "1 file" : `${total} files`} changed</span>
            {total === files.length && <Counts added={sum("added")} removed={sum("removed")} />}
          </span>
        </button>
        <div className="toolbar" role="group" aria-disabled={isMoving}>
          <Button aria-label="Keep all" onClick={() => runCommand("pier.keepChanges")}>
            Keep
          </Button>
          <Button aria-label="Undo all" onClick={() => runCommand("pier.undoChanges")}>
            Undo
          </Button>
          <IconButton icon="diff-multiple" label="Open all changes" onClick={() => runCommand("pier.openAllChanges")} />
        </div>
      </div>
      {expanded && (
        <ul>
          {files.map((file) => (
            <FileRow key={file.path} file={file} isMoving={isMoving} />
          ))}
          {total > files.length && <li className="muted">and {total - files.length} more</li>}
        </ul>
      )}
    </section>
  );
}

function FileRow({ file, isMoving }: { file: ChangedFile; isMoving: boolean }): ReactNode {
  const { path, label, status, lines, revision } = file;
  const [expanded, setExpanded] = useState(false);
  const folderEnd = label.lastIndexOf("/");
  return (
    <li aria-label={label}>
      <div className="toolbar" role="group" aria-disabled={isMoving}>
        <IconButton
          icon={expanded ? "chevron-down" : "chevron-right"}
          label={`Hunks of ${label}`}
          aria-expanded={expanded}
          disabled={!lines}
          onClick={() => setExpanded(!expanded)}
        />
        <button
          type="button"
          className="row-name"
          title={`Open the changes to ${label}`}
          onClick={() => runCommand("pier.openChange", path)}
        >
          <span className="truncate">
            {label.slice(folderEnd + 1)} <span className="muted">{label.slice(0, Math.max(folderEnd, 0))}</span>
          </span>
          <span className="muted">{STATUS_WORDS[status]}</span>
          {lines && <Counts {...lines} />}
        </button>
        <IconButton icon="check" label={`Keep ${label}`} onClick={() => runCommand("pier.keepChanges", path)} />
        <IconButton icon="discard" label={`Undo ${label}`} onClick={() => runCommand("pier.undoChanges", path)} />
      </div>
      {expanded && <Hunks path={path} revision={revision} />}
    </li>
  );
}

function Counts({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <span className="outcome">
      <span className="added">+{added}</span> <span className="removed">−{removed}</span>
    </span>
  );
}
