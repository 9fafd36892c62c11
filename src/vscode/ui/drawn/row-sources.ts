/** Finds out which extension draws a row of the transcript, and calls it. */
import type { Component } from "@earendil-works/pi-tui";
import type { CustomMessage, ToolRenderers } from "../../../api/index.ts";
import type { Frame } from "../../../protocol/surfaces.ts";
import type { Extension } from "../../../runtime/extension.ts";
import type { ExtensionRunner } from "../../../runtime/runner.ts";
import type { AgentSession } from "../../../session/agent-session.ts";
import { activeTheme } from "../../../terminal/active-theme.ts";
import { keyHint, keyText } from "../../../terminal/keybindings.ts";
import { builtInRenderers } from "../../../terminal/tools/built-in-renderers.ts";
import { ToolDrawing } from "../../../terminal/tools/tool-drawing.ts";
import type { CallTracker } from "../../transcript/call-tracker.ts";
import { Guard } from "../../../runtime/guard.ts";

export interface RowSource {
  guard: Guard;
  /** Still running, so its renderers' state must be kept while it is off screen. */
  isLive(): boolean;
  /** `undefined` leaves the row to Pier. */
  draw(expanded: boolean): { components: Component[]; shell?: Frame["shell"] } | undefined;
}

export function entrySource({ history, runner }: AgentSession, entryId: string): RowSource | undefined {
  const entry = history.getEntry(entryId);
  const source = (
    extension: Extension,
    what: string,
    render: (expanded: boolean) => Component | undefined,
  ): RowSource => ({
    guard: new Guard(runner.calls, { extension, activity: `its renderer of ${what}` }),
    isLive: () => false,
    draw: (expanded) => {
      const component = render(expanded);
      return component && { components: [component] };
    },
  });
  if (entry?.type === "custom") {
    const { extension, value: render } = runner.registry.entryRenderers().get(entry.customType) ?? {};
    if (!extension || !render) return undefined;
    return source(extension, entry.customType, (expanded) =>
      render(entry, { expanded, keyHint, keyText }, activeTheme),
    );
  }
  if (entry?.type !== "custom_message") return undefined;
  const { customType, content, display, details } = entry;
  const { extension, value: render } = runner.registry.messageRenderers().get(customType) ?? {};
  if (!extension || !render) return undefined;
  const timestamp = Date.parse(entry.timestamp);
  const message: CustomMessage = { role: "custom", customType, content, display, details, timestamp };
  return source(extension, customType, (expanded) =>
    render(message, { expanded, outputPad: 1, keyHint, keyText }, activeTheme),
  );
}

export function toolSource(
  { runner, cwd }: AgentSession,
  tracker: CallTracker,
  toolCallId: string,
  invalidate: () => void,
): RowSource | undefined {
  const { toolName } = tracker.get(toolCallId) ?? {};
  if (toolName === undefined) return undefined;
  const { extension, renderers } = resolveRenderers(runner, toolName);
  if (!extension || !renderers || !drawsItself(toolName, renderers)) return undefined;

  const guard = new Guard(runner.calls, { extension, activity: `its renderer of ${toolName}` });
  const drawing = new ToolDrawing({
    toolName,
    toolCallId,
    cwd,
    renderers,
    invalidate,
    outputPad: 1,
    // Renderers often trip over arguments that are still arriving, and are fine once those are whole.
    // They also trip over an error, which lacks the details that their tool returns.
    onError: (thrown, { argsComplete, result }) => argsComplete && !result?.isError && guard.complain(thrown),
  });
  return {
    guard,
    isLive: () => tracker.get(toolCallId)?.isPartial ?? false,
    draw: (expanded) => {
      const call = tracker.get(toolCallId);
      return call && { components: drawing.components(call, expanded), shell: drawing.shell(call) };
    },
  };
}

interface Resolution {
  /** Who answers for the renderers. */
  extension?: Extension;
  renderers?: ToolRenderers;
}

/** Each resolver may answer, or ask `next` for what the later ones and then the tool itself would draw. */
function resolveRenderers(runner: ExtensionRunner, toolName: string): Resolution {
  const resolvers = runner.extensions.flatMap((extension) =>
    extension.toolRenderers.map((resolve) => ({ extension, resolve })),
  );
  const from = (index: number): Resolution => {
    const { extension, resolve } = resolvers[index] ?? {};
    if (!extension || !resolve) {
      const tool = runner.registry.tools().get(toolName);
      return { extension: tool?.extension, renderers: tool?.value };
    }
    let later: Resolution | undefined;
    const next = (): Resolution => (later ??= from(index + 1));
    const answer = runner.calls.attemptSync({ extension, activity: "its tool renderer" }, () => ({
      renderers: resolve(toolName, () => next().renderers),
    }));
    return !answer || (later && answer.renderers === later.renderers) ? next() : { extension, ...answer };
  };
  return from(0);
}

/** A tool that only wraps a built-in one keeps Pier's own card. */
function drawsItself(toolName: string, { renderCall, renderResult }: ToolRenderers): boolean {
  const standard = builtInRenderers(toolName);
  return (
    (renderCall ?? standard.renderCall) !== standard.renderCall ||
    (renderResult ?? standard.renderResult) !== standard.renderResult
  );
}
