import { type ReactNode, useRef } from "react";
import { JOBS } from "../protocol/jobs.ts";
import { Button, runCommand } from "./controls/buttons.tsx";
import { Icon } from "./controls/icon.tsx";
import { useHostState } from "./page/host.ts";
import { useIsMoving } from "./page/stray-clicks.ts";

/** The jobs that are running, above the composer. */
export function Jobs(): ReactNode {
  const jobs = useHostState(JOBS);
  const list = useRef<HTMLUListElement>(null);
  const isMoving = useIsMoving(jobs.map(({ id }) => id).join(), list);
  if (jobs.length === 0) return null;
  return (
    <ul ref={list} className="jobs" aria-label="Running jobs">
      {jobs.map(({ id, command }) => (
        <li key={id}>
          <button
            type="button"
            className="row-name"
            aria-label={`Show the output of job ${id}, ${command}`}
            title={`Show the output of ${command}`}
            onClick={() => runCommand("pier.showJob", `${id}`)}
          >
            <Icon name="terminal" />
            <span className="muted">Job {id}</span>
            <span className="truncate">{command}</span>
          </button>
          <Button
            aria-label={`Stop job ${id}`}
            aria-disabled={isMoving}
            onClick={() => runCommand("pier.stopJob", `${id}`)}
          >
            Stop
          </Button>
        </li>
      ))}
    </ul>
  );
}
