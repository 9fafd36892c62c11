import { basename, relative } from "node:path";
import type { UserMessage } from "@earendil-works/pi-ai";
import { isInside } from "../../base/paths.ts";
import { switchesIn } from "../../history/context-switches.ts";
import { headingOf } from "../../history/user-message.ts";
import { IMAGE_LEFT_OUT } from "../../images/request-images.ts";
import type { Author } from "../../runtime/trace/request-log.ts";
import type { AgentSession } from "../agent-session.ts";
import type { Source } from "./figures.ts";

export const PIER: Source = { kind: "pier", key: "prompt", label: "System prompt" };
const PIER_NOTES: Source = { kind: "pier", key: "notes", label: "Notes to the model" };
export const IMAGE_SWITCHED_OFF = "[The user has taken an image out of the context.]";

export const idOf = ({ kind, key }: { kind: string; key: string }): string => `${kind} ${key}`;

export const named = (kind: Source["kind"], label: string): Source => ({ kind, key: label, label });

export function extensionSource({ extension, extensionPath }: Author): Source {
  return { kind: "extension", key: extensionPath, label: extension };
}

export function fileSource({ cwd }: AgentSession, path: string): Source {
  const place = isInside(cwd, path) ? { label: relative(cwd, path) } : { label: basename(path), detail: path };
  return { kind: "instructions", key: path, ...place };
}

export function toolSource(session: AgentSession, name: string): Source {
  const tool = session.tools.get(name);
  const namespace = tool?.definition.namespace?.name ?? /^(mcp__.+?)__/.exec(name)?.[1];
  if (namespace?.startsWith("mcp__")) return serverSource(session, namespace);
  if (tool && !tool.extension) return named("tool", name);
  // An extension that has been switched off since took its tools with it.
  const owner = tool?.extension
    ? { key: tool.extension.path, label: tool.extension.name }
    : switchesIn(session.history.getEntries()).findLast(({ tools }) => tools?.includes(name));
  if (!owner) return named("tool", name);
  return { ...named("tool", name), detail: "tool", owner: { kind: "extension", key: owner.key, label: owner.label } };
}

export function serverSource({ tools }: AgentSession, key: string): Source {
  const [alias] = tools.describeAll().find(({ namespace }) => namespace?.name === key)?.namespace?.aliases ?? [];
  return { kind: "mcp", key, label: alias ?? key.slice("mcp__".length) };
}

/** The history does not say who sent a message, so one from before a restart is known by its type alone. */
export function messageSource({ runner: { extensions } }: AgentSession, customType = "message"): Source {
  const sender =
    extensions.find(({ messageTypes }) => messageTypes.has(customType)) ??
    extensions.find(({ name, messageRenderers }) => name === customType || messageRenderers.has(customType));
  if (sender) return { kind: "extension", key: sender.path, label: sender.name };
  return customType.startsWith("pier.") ? PIER_NOTES : named("extension", `Messages of type ${customType}`);
}

/** For each part of a message, the attachment that it is, if any. */
export function attachmentsOf({ content, timestamp }: UserMessage): (Source | undefined)[] {
  if (typeof content === "string") return [];
  let images = 0;
  return content.map((part, index) => {
    // A note keeps its image's number, or the next image's switch would act on this one.
    const isImage =
      part.type === "image" || [IMAGE_SWITCHED_OFF, IMAGE_LEFT_OUT].some((note) => part.text.startsWith(note));
    const label = isImage ? `Image ${++images}` : index > 0 ? headingOf(part)?.label : undefined;
    if (label === undefined) return undefined;
    const detail = new Date(timestamp).toTimeString().slice(0, "00:00".length);
    return { kind: "attachment", key: `${timestamp} ${label}`, label, detail };
  });
}
