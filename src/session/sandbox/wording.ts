/** What the model is told of the sandbox. `sandboxRequestIn` reads the comments that these texts teach. */
import type { Locate } from "../../approvals/locations.ts";
import type { Blocked } from "../../sandbox/sandbox.ts";
import { tag } from "../prompt/prompt-sections.ts";

export const SANDBOX_ON = tag(
  "sandbox",
  `Commands run in a sandbox. They can write to the workspace and $TMPDIR only, and cannot read secret files or keys.
The user is asked about each new network host while the command waits.
If the sandbox stops something that the task needs, run the command again with one of these as its first line, and the user is asked:
# sandbox-read: PATH
# sandbox-write: PATH
# sandbox-off: REASON`,
);
export const SANDBOX_OFF = tag("sandbox", "Commands no longer run in a sandbox.");

/** What the model can do about something that nobody has refused yet. */
export function adviceOn(blocked: Blocked, locate: Locate): string {
  if (blocked.kind === "host") return "The user had not answered yet.";
  const line = blocked.kind === "protected" ? "# sandbox-off: REASON" : `# sandbox-${blocked.kind}: ${blocked.path}`;
  const request = `If the task needs this path, ask the user by running the command with this first line: ${line}`;
  if (blocked.kind !== "write") return request;
  const { secret, relative } = locate(blocked.path);
  if (relative === undefined) return `Temporary files can go in $TMPDIR. ${request}`;
  return secret ? `It exists, and is hidden because it may hold secrets. ${request}` : request;
}
