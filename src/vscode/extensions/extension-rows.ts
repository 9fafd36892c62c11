/** What the Extensions view says, as data. */
import type { SourceInfo } from "../../api/index.ts";
import { discover } from "../../resources/discovery.ts";
import { loadSettings } from "../../resources/settings.ts";
import { EVENTS, type EventType } from "../../runtime/events/table.ts";
import { type ExtensionError, locate } from "../../runtime/extension-error.ts";
import { bundledSourceInfo, type Extension, extensionName } from "../../runtime/extension.ts";
import type { Clash } from "../../runtime/registry.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import { createBuiltinTools } from "../../tools/builtin-tools.ts";
import type { SourcePlace } from "./sources.ts";

export interface Row {
  label: string;
  description?: string;
  tooltip?: string;
  icon: string;
  severity?: "error" | "warning";
  place: SourcePlace;
}

export interface ExtensionRow extends Row {
  info: SourceInfo;
  enabled: boolean;
  children: Row[];
}

/** The user's extensions and then the bundled ones, each by name, so that a row stays put when it is switched. */
export async function extensionRows(session: AgentSession, errors: ExtensionError[]): Promise<ExtensionRow[]> {
  const { place, loaded } = session.setup;
  // Not the session's own list, which is empty in a start without extensions, and knows no switch made since.
  const found = await discover(place, loadSettings(place));
  const known = [
    ...found.extensions.map((info) => ({ info, enabled: true })),
    ...found.disabledExtensions.map((info) => ({ info, enabled: false })),
    ...session.host.bundledExtensions.map(({ name, enabledByDefault }) => ({
      info: bundledSourceInfo(name),
      enabled: found.isBundledEnabled(name, enabledByDefault),
    })),
  ];
  const clashes = session.runner.registry.clashes();
  const builtins = createBuiltinTools(session.cwd, session.settings).map(({ name }) => name);

  const rows = known.map(({ info, enabled }): ExtensionRow => {
    const running = loaded.extensions.find(({ path }) => path === info.path);
    const replacedBy = loaded.replaced.find(({ extension }) => extension.path === info.path)?.by;
    const own = errors.filter(({ extensionPath }) => extensionPath === info.path);
    const children = [...own.map(errorRow), ...(running ? registrationRows(running, clashes, builtins) : [])];
    const severity = children.find((child) => child.severity)?.severity;
    const idle =
      own.length > 0
        ? "did not load"
        : replacedBy
          ? `replaced by ${replacedBy.name}`
          : enabled
            ? "not loaded"
            : "disabled";
    const time = running && `${Math.ceil(running.loadMs)} ms`;
    const state = running && !enabled ? "disabled, runs until the chat is idle" : (time ?? idle);
    return {
      label: extensionName(info.path),
      description: `${originOf(info)} · ${state}`,
      tooltip: running ? `${info.path}\nLoaded in ${time}` : info.path,
      icon: severity ?? (running ? "extensions" : "circle-slash"),
      place: { extensionPath: info.path },
      severity,
      info,
      enabled,
      children,
    };
  });
  const isBundled = (row: ExtensionRow): number => Number(row.info.source === "builtin");
  return rows.sort((a, b) => isBundled(a) - isBundled(b) || a.label.localeCompare(b.label));
}

function originOf({ source, scope, origin }: SourceInfo): string {
  return source === "builtin" ? "bundled" : origin === "package" ? `${scope}, ${source}` : scope;
}

function errorRow(error: ExtensionError): Row {
  const description = error.location ? `${error.event}, line ${error.location.line}` : error.event;
  return { label: error.error, description, tooltip: error.error, icon: "error", severity: "error", place: error };
}

function registrationRows(extension: Extension, clashes: Clash[], builtins: string[]): Row[] {
  const place = { extensionPath: extension.path };
  const named = (kind: Clash["kind"], icon: string, names: Iterable<string>, prefix = ""): Row[] =>
    [...names].map((name) => {
      const row = { label: prefix + name, description: kind as string, icon, place };
      const clash = clashes.find((other) => other.kind === kind && other.name === name);
      if (clash)
        return {
          ...row,
          description: `${kind} · ${verdict(clash, extension)}`,
          tooltip: clash.message,
          icon: "warning",
          severity: "warning",
        };
      return kind === "tool" && builtins.includes(name) ? { ...row, description: "tool · replaces Pier's own" } : row;
    });
  const unnamed = (label: string, present: unknown): Row[] => (present ? [{ label, icon: "paintcan", place }] : []);
  return [
    ...named("tool", "tools", extension.tools.keys()),
    ...named("command", "terminal", extension.commands.keys(), "/"),
    ...named("flag", "settings", extension.flags.keys(), "--"),
    ...named("shortcut", "record-keys", extension.shortcuts.keys()),
    ...named("provider", "cloud", extension.providers),
    ...named("message renderer", "paintcan", extension.messageRenderers.keys()),
    ...named("entry renderer", "paintcan", extension.entryRenderers.keys()),
    ...unnamed("Tool renderer", extension.toolRenderers.length),
    ...unnamed("Markdown transformer", extension.markdownTransformer),
    ...handlerRows(extension),
  ];
}

function verdict({ winner, extensions }: Clash, extension: Extension): string {
  const others = extensions.flatMap((other) => (other === extension ? [] : [other.name])).join(", ");
  return winner === extension ? `wins over ${others}` : winner ? `loses to ${winner.name}` : `shared with ${others}`;
}

function handlerRows(extension: Extension): Row[] {
  return [...extension.handlers].flatMap(([event, registrations]) =>
    registrations.map(({ site }): Row => {
      const place = { extensionPath: extension.path, location: locate(extension, site.stack), event };
      return Object.hasOwn(EVENTS, event)
        ? { label: event, description: EVENTS[event as EventType].kind, icon: "symbol-event", place }
        : { label: event, description: "Pier never sends this event", icon: "warning", severity: "warning", place };
    }),
  );
}
