import type { ExtensionFactory } from "@earendil-works/pi-coding-agent";
import fetchPage from "./fetch/index.ts";
import hooks from "./hooks/index.ts";
import loopGuard from "./loop-guard.ts";
import mcp from "./mcp/index.ts";
import otherAgents from "./other-agents/index.ts";
import smallModel from "./small-model/index.ts";
import task from "./task/index.ts";
import toolSearch from "./tool-search/index.ts";

export type Surface = "editor" | "command line";

interface Entry {
  /** It is known as `builtin:<name>`, in settings too. */
  name: string;
  /** Where it runs unless the user switches it off. Elsewhere they can switch it on. */
  onByDefault: readonly Surface[];
  /** It imports `vscode`. */
  editorOnly?: boolean;
  /** It starts programs in the workspace, where they could run the project's code, so Restricted Mode leaves it out. */
  startsPrograms?: boolean;
  load: () => Promise<{ default: ExtensionFactory }>;
}

const EVERYWHERE = ["editor", "command line"] as const;

/** For one that nearly every start runs, a file of its own would cost more to load than its code does. */
const imported = (factory: ExtensionFactory) => () => Promise.resolve({ default: factory });

/** The extensions that ship with Pier. They load after the user's, in this order. */
const BUNDLED: readonly Entry[] = [
  { name: "language", onByDefault: ["editor"], editorOnly: true, load: () => import("./language/index.ts") },
  { name: "plan-mode", onByDefault: ["editor"], load: () => import("./plan-mode.ts") },
  { name: "todo", onByDefault: ["editor"], load: () => import("./todo.ts") },
  { name: "question", onByDefault: ["editor"], load: () => import("./question.ts") },
  { name: "task", onByDefault: EVERYWHERE, load: imported(task) },
  { name: "fetch", onByDefault: EVERYWHERE, load: imported(fetchPage) },
  { name: "review", onByDefault: ["editor"], editorOnly: true, load: () => import("./git/review.ts") },
  { name: "commit-message", onByDefault: ["editor"], editorOnly: true, load: () => import("./git/commit-message.ts") },
  { name: "protected-paths", onByDefault: [], load: () => import("./protected-paths.ts") },
  { name: "mask-secrets", onByDefault: [], load: () => import("./mask-secrets.ts") },
  { name: "issue-links", onByDefault: [], load: () => import("./issue-links.ts") },
  { name: "write-extension", onByDefault: ["editor"], load: () => import("./write-extension/index.ts") },
  { name: "other-agents", onByDefault: EVERYWHERE, load: imported(otherAgents) },
  { name: "loop-guard", onByDefault: EVERYWHERE, load: imported(loopGuard) },
  { name: "small-model", onByDefault: EVERYWHERE, load: imported(smallModel) },
  { name: "tool-search", onByDefault: EVERYWHERE, load: imported(toolSearch) },
  { name: "mcp", onByDefault: EVERYWHERE, startsPrograms: true, load: imported(mcp) },
  { name: "hooks", onByDefault: EVERYWHERE, startsPrograms: true, load: imported(hooks) },
];

export function bundledExtensions(surface: Surface): {
  name: string;
  enabledByDefault: boolean;
  startsPrograms?: boolean;
  importFactory: () => Promise<ExtensionFactory>;
}[] {
  return BUNDLED.filter(({ editorOnly }) => surface === "editor" || !editorOnly).map(
    ({ name, onByDefault, startsPrograms, load }) => ({
      name,
      enabledByDefault: onByDefault.includes(surface),
      startsPrograms,
      importFactory: async () => (await load()).default,
    }),
  );
}

/** pi has these two, and shares its settings with Pier. */
const PI_ONLY = ["codemode", "llama.cpp"];

/** Whether `builtin:<name>` means anything, on any surface. */
export const isBundledName = (name: string): boolean =>
  PI_ONLY.includes(name) || BUNDLED.some((entry) => entry.name === name);
