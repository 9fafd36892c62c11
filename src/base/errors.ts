import { inspect } from "node:util";

/** The message of whatever was thrown, which need not be an `Error`. */
export function errorMessage(thrown: unknown): string {
  if (typeof thrown !== "object" || thrown === null) return String(thrown);
  return "message" in thrown && typeof thrown.message === "string" ? thrown.message : inspect(thrown);
}

/** The `code` of a system error, such as `ENOENT`. */
export function errorCode(thrown: unknown): string | undefined {
  return thrown instanceof Error && "code" in thrown && typeof thrown.code === "string" ? thrown.code : undefined;
}

/** Something wrong with a file of the user's that did not stop the work. It is shown, never swallowed. */
export interface Problem {
  severity: "error" | "warning";
  message: string;
  path?: string;
  /** Counted from 1. */
  line?: number;
}

export function formatProblem({ message, path, line }: Omit<Problem, "severity">): string {
  if (path === undefined) return message;
  return line === undefined ? `${path}: ${message}` : `${path}:${line}: ${message}`;
}

/** A file that cannot be used as it is. The message names the file and, when known, the line. */
export class FileError extends Error {
  readonly problem: Problem;

  constructor(path: string, reason: string, line?: number) {
    const problem: Problem = { severity: "error", message: reason, path, line };
    super(formatProblem(problem));
    this.problem = problem;
  }
}
