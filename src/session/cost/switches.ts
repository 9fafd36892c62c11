/** Switches a source of context off and on, each kind by the means that Pier has for it. */
import type { UserMessage } from "@earendil-works/pi-ai";
import type { SourceInfo } from "../../api/index.ts";
import { listed } from "../../base/listed.ts";
import { type ContextSwitch, switchedOff } from "../../history/context-switches.ts";
import { headingOf, writeAttachment } from "../../history/user-message.ts";
import { setExtensionEnabled, setResourceEnabled } from "../../resources/switches.ts";
import type { Extension } from "../../runtime/extension.ts";
import type { AgentSession } from "../agent-session.ts";
import type { Source } from "./figures.ts";
import { attachmentsOf, IMAGE_SWITCHED_OFF } from "./sources.ts";

/** Plain data, so that one which is off can be kept, and switched on again from another chat. */
export interface Switch extends Source {
  /** Whether it is saved, and so holds for other chats too. */
  isSaved: boolean;
  /** What else would be lost. The user must have seen this. */
  warning?: string;
  /** What the settings know it by. */
  info?: SourceInfo;
}

/** Events in which a handler can stop or censor something, and what then goes unguarded. */
const GUARDED = {
  tool_call: "tool calls",
  tool_result: "tool results",
  user_bash: "your shell commands",
  input: "your messages",
  message_end: "messages",
  context: "what is sent to the model",
  context_with_system: "what is sent to the model",
  before_provider_request: "what is sent to the model",
};

/** An extension that puts its own tool in place of one of these may do so to confine it. */
const REACHING_TOOLS = ["bash", "read", "edit", "write", "grep", "find", "ls", "fetch", "task"];

/** The switch of a source that is on. Some have none. */
export function switchOf(session: AgentSession, { kind, key, label, detail }: Source): Switch | undefined {
  const { tools, resources, runner, setup } = session;
  const forChat = { kind, key, label, detail, isSaved: false };
  switch (kind) {
    case "tool":
      return tools.activeNames.includes(key) ? forChat : undefined;
    case "instructions":
      return resources.contextFiles.some(({ path }) => path === key) ? forChat : undefined;
    case "attachment":
      return findAttachment(session, key) && forChat;
    case "skill": {
      // No setting decides about the skills that extensions offer.
      const info = setup.resources.skills.find(({ filePath }) => filePath === key)?.sourceInfo;
      if (info && info.scope !== "temporary") return { ...forChat, isSaved: true, info };
      return resources.skills.some(({ filePath }) => filePath === key) ? forChat : undefined;
    }
    case "mcp": {
      if (!runner.registry.commands().get("mcp")?.extension.isBundled) return undefined;
      return { ...forChat, isSaved: !setup.loaded.runtime.mcpServers.list().some(({ name }) => name === label) };
    }
    case "extension": {
      const extension = runner.extensions.find(({ path }) => path === key);
      if (!extension || (extension.sourceInfo.scope === "temporary" && !extension.isBundled)) return undefined;
      return { ...forChat, isSaved: true, info: extension.sourceInfo, warning: guardWarning(extension) };
    }
    default:
      return undefined;
  }
}

function guardWarning({ name, handlers, tools, isBundled }: Extension): string | undefined {
  const guarded = new Set([
    ...Object.entries(GUARDED).flatMap(([event, what]) => (handlers.has(event) ? [what] : [])),
    ...REACHING_TOOLS.flatMap((tool) => (tools.has(tool) && !isBundled ? [`the ${tool} tool`] : [])),
  ]);
  if (guarded.size === 0) return undefined;
  return `${name} may be guarding ${listed(guarded)}. Switching it off ends that in every chat.`;
}

/** What is off for this chat alone. An attachment's switch is an edit of the conversation, so it follows the branch. */
export function offInChat({ history }: AgentSession): Switch[] {
  const isAttachment = ({ kind }: ContextSwitch): boolean => kind === "attachment";
  return [
    ...switchedOff(history.getEntries()).filter((one) => !isAttachment(one) && !one.isSaved),
    ...switchedOff(history.getBranch()).filter(isAttachment),
  ].map(({ kind, key, label }) => ({ kind: kind as Source["kind"], key, label, isSaved: false }));
}

/** Whether something else, such as the Extensions view, has switched it on again. */
export function isBackOn({ tools, runner, resources }: AgentSession, { kind, key, isSaved }: Switch): boolean {
  if (kind === "tool") return tools.activeNames.includes(key);
  if (kind === "mcp")
    return tools.describeAll().some((tool) => tool.namespace?.name === key && tool.exposure !== "hidden");
  if (kind === "extension") return runner.extensions.some(({ path }) => path === key);
  return isSaved && resources.skills.some(({ filePath }) => filePath === key);
}

/** One with `info` takes effect when the chat is reloaded. */
export async function flip(
  session: AgentSession,
  { kind, key, label, isSaved, info }: Switch,
  on: boolean,
): Promise<void> {
  const { tools, runner, setup } = session;
  const brought = runner.extensions.find(({ path }) => path === key)?.tools.keys();
  if (kind === "tool") tools.setActive([...tools.activeNames.filter((name) => name !== key), ...(on ? [key] : [])]);
  else if (kind === "attachment") editAttachment(session, key, on);
  else if (kind === "mcp") await runner.runCommand("mcp", `${on ? "enable" : "disable"} ${label}`);
  else if (kind === "extension" && info) await setExtensionEnabled(setup.place, info, on);
  else if (info) await setResourceEnabled(setup.place, "skills", info, on);
  session.systemPrompt.noteSwitch({ kind, key, label, on, isSaved, tools: brought && [...brought] });
}

function findAttachment(
  { history }: AgentSession,
  key: string,
): { id: string; whole: UserMessage; sent: UserMessage } | undefined {
  for (const { sourceEntry: entry, messages } of history.buildSessionProjection().entries) {
    const [sent] = messages;
    if (entry.type !== "message" || entry.message.role !== "user" || sent?.role !== "user") continue;
    if (attachmentsOf(sent).some((source) => source?.key === key)) return { id: entry.id, whole: entry.message, sent };
  }
  return undefined;
}

/** The history keeps the message whole. A note takes the attachment's place in what is sent. */
function editAttachment(session: AgentSession, key: string, on: boolean): void {
  const { id, whole, sent } = findAttachment(session, key) ?? {};
  if (!id || !whole || !sent || typeof whole.content === "string" || typeof sent.content === "string") return;
  const [sources, originals] = [attachmentsOf(sent), whole.content];
  const content = sent.content.map((part, index) => {
    if (sources[index]?.key !== key) return part;
    if (on) return originals[index] ?? part;
    const heading = part.type === "text" ? headingOf(part) : undefined;
    if (!heading) return { type: "text", text: IMAGE_SWITCHED_OFF } as const;
    return writeAttachment(heading, "[The user has taken this out of the context.]");
  });
  session.history.appendContextEdit(id, { content });
}
