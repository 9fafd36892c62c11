/** What Pier and the sandbox's helper process say to each other. Every message is about one command. */
import type { OpenedPath } from "../tools/action.ts";
import type { Blocked } from "./sandbox.ts";

/** What one command may reach. */
export interface Policy {
  folders: readonly string[];
  paths: readonly OpenedPath[];
  agentDir: string;
  hidden: readonly string[];
  hiddenPatterns: readonly string[];
}

export interface Command {
  /** As the model wrote it. */
  text: string;
  /** The shell and its arguments. */
  argv: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  policy: Policy;
}

/** How to start a command so that it is confined. */
export interface Launch {
  program: string;
  args: string[];
  env: NodeJS.ProcessEnv;
}

export type ToHelper = { id: number } & (
  | { type: "prepare"; command: Command }
  /** A line of output that may tell of a refusal. */
  | { type: "complaint"; line: string }
  /** Unless `isOver`, what the command started runs on, and this comes again. */
  | { type: "exited"; failed: boolean; isOver: boolean }
  | { type: "answer"; question: number; isAllowed: boolean }
);

export type FromHelper = { id: number } & (
  | { type: "prepared"; launch: Launch }
  | { type: "failed"; reason: string }
  /** The reply to `exited`. It comes after all that there is to report. */
  | { type: "checked" }
  | { type: "question"; question: number; host: string }
  | { type: "blocked"; blocked: Blocked }
  /** Nothing that the command started is left. */
  | { type: "gone" }
);
