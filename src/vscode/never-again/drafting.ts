/** Asks the chat's model for a guard. The request has no tools and none of the conversation, so the model can only answer. */
import { contentText, type Message } from "@earendil-works/pi-ai";
import { firstWords } from "../../base/first-words.ts";
import { adviceFor } from "../../models/advice.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import { createSummarizer } from "../../session/compaction/summarizer.ts";
import type { Call } from "./incidents.ts";
import type { Draft } from "./unfinished.ts";

export interface Brief {
  sentence: string;
  call: Call;
  /** The file in which the user undid the call's change. */
  undone?: string;
  /** An earlier draft, and what is wrong with it. */
  rejected?: { draft: Draft; problem: string };
}

const ATTEMPTS = 3;
const MAX_STRING = 3000;
export const DEFAULT_EXPORT = /\bexport\s+default\b/;
const LANGUAGES = { rules: "rules", extension: "ts" };

const ROLE = `You write a guard for a coding agent. The user gives you a tool call that the agent made, and a sentence on what must never happen again. The guard must stop that call and all others that the sentence means, and nothing else. If the sentence is vague, stay close to the call.

Reply with one fenced code block: deny rules if they can say the sentence, and otherwise an extension.

# Deny rules

One rule on each line, in these forms:

\`\`\`rules
git push --force
like:kubectl * production*
edit:db/migrations
read:*.pem
tool:mcp__prod__*
host:example.com
\`\`\`

- Plain words deny a program with those subcommands and options, in any order and whatever else follows. Give each spelling a line, such as -f and --force.
- like: denies a command by a pattern, where * is any text.
- edit: and read: deny a file, a folder or a glob, from the project's folder. They see a command only if it names the path, so deny a script that changes it too.
- tool: denies an extension's or MCP tool by name, and host: a web host.

A rule has no exceptions or conditions, cannot ask the user, and cannot see the text that is written to a file. Never settle for a rule that denies more than the sentence does.

# An extension

\`\`\`ts
import { relative, resolve } from "node:path";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

type Input = { command?: string; path?: string; content?: string; edits?: { oldText: string; newText: string }[] };

export default function (pi: ExtensionAPI) {
  pi.on("tool_call", (event, ctx) => {
    if (event.toolName !== "write" && event.toolName !== "edit") return;
    const { path = "", content, edits = [] } = event.input as Input;
    const file = relative(ctx.cwd, resolve(ctx.cwd, path)).replaceAll("\\\\", "/");
    const has = (text = "") => text.includes("breakpoint()");
    const adds = has(content) || edits.some((edit) => has(edit.newText) && !has(edit.oldText));
    if (file.startsWith("app/") && adds) {
      return { block: true, reason: "Do not leave breakpoint() in app/. Use logging." };
    }
  });
}
\`\`\`

- The tools' inputs: bash has command, read has path, write has path and content, edit has path and edits, fetch has url. A path may be relative or absolute.
- Decide from the call alone. Read no file and run no program.
- Only if the sentence says to ask first: block unless \`await ctx.ui.confirm(title, message)\` is true.
- The agent reads the reason, so say there what to do instead.`;

/** `check` says what is wrong with a draft, without running it. The model is told, and may try again. */
export async function draftGuard(
  session: AgentSession,
  brief: Brief,
  check: (draft: Draft) => Promise<string | undefined>,
  signal: AbortSignal,
): Promise<Draft> {
  const model = session.selection.require();
  const asker = createSummarizer(session, model, signal);
  const messages = [said(requestFor(brief))];
  for (let attempt = 1; ; attempt++) {
    const reply = await asker.complete({ systemPrompt: ROLE, messages });
    const { stopReason, errorMessage = "", usage, content } = reply;
    if (usage.totalTokens > 0) {
      const entry = session.history.appendUsage("never-again", model.provider, model.id, usage);
      session.publish({ type: "entry_appended", entry });
    }
    signal.throwIfAborted();
    if (stopReason === "error")
      throw new Error(`${adviceFor(errorMessage, model).cause} (${firstWords(errorMessage, 300)})`);
    const draft = draftIn(contentText(content));
    const problem = draft ? await check(draft) : "The reply has no whole code block.";
    if (draft && !problem) return draft;
    if (attempt === ATTEMPTS)
      throw new Error(`${model.name} gave no guard that works in ${ATTEMPTS} tries. ${problem}`);
    messages.push(reply, said(`${problem} Reply with one code block. If rules cannot do it, write an extension.`));
  }
}

const said = (content: string): Message => ({ role: "user", content, timestamp: Date.now() });

function requestFor({ sentence, call, undone, rejected }: Brief): string {
  const shorten = (_key: string, value: unknown): unknown =>
    typeof value === "string" && value.length > MAX_STRING ? `${value.slice(0, MAX_STRING)}…` : value;
  const parts = [
    `The agent called the tool ${call.name} with this input:\n${JSON.stringify(call.input, shorten, 2)}`,
    undone === undefined ? "The call was denied." : `The call changed ${undone}, and the user undid that.`,
    `The user's sentence:\n${sentence}`,
    rejected && `An earlier draft:\n\`\`\`${LANGUAGES[rejected.draft.kind]}\n${rejected.draft.text}\`\`\``,
    rejected?.problem,
  ];
  return parts.filter(Boolean).join("\n\n");
}

/** The last block that is a guard, since a model may quote the call or add an example. Models mislabel blocks. */
function draftIn(reply: string): Draft | undefined {
  const blocks = [...reply.replaceAll("\r\n", "\n").matchAll(/^ *(`{3,})([^`\n]*)\n(.*?\n) *\1 *$/gms)];
  const isGuard = ([, , label = "", text = ""]: RegExpExecArray): boolean =>
    label.trim() === LANGUAGES.rules || DEFAULT_EXPORT.test(text);
  const block = blocks.findLast(isGuard) ?? blocks.at(-1);
  if (!block) return undefined;
  const [, , label = "", text = ""] = block;
  const isCode = DEFAULT_EXPORT.test(text) || /^(ts|typescript|js|javascript)\b/i.test(label);
  return { kind: isCode ? "extension" : "rules", text };
}
