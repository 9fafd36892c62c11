import { basename, dirname, extname } from "node:path";
import type {
  EntryRenderer,
  ExtensionFlag,
  ExtensionShortcut,
  MarkdownTransformerRegistration,
  MessageRenderer,
  RegisteredCommand,
  SourceInfo,
  ToolDefinition,
  ToolRendererResolver,
} from "../api/index.ts";
import { DisposableStore } from "../base/emitter.ts";

/** One call of `pi.on`. */
export interface Registration {
  readonly extension: Extension;
  readonly handler: (event: unknown, context: unknown) => unknown;
  /** Made in `pi.on`, so that its stack leads to the line that registered the handler. */
  readonly site: Error;
}

/** One instance of an extension, and everything that it registered. */
export class Extension {
  readonly sourceInfo: SourceInfo;
  /** The entry file, or `builtin:<name>` for a bundled extension. */
  readonly path: string;
  /** A short name to show to people. */
  readonly name: string;
  /** The extension's own files that have been loaded. */
  readonly files = new Set<string>();
  loadMs = 0;

  readonly handlers = new Map<string, readonly Registration[]>();
  readonly tools = new Map<string, ToolDefinition>();
  readonly commands = new Map<string, RegisteredCommand>();
  readonly flags = new Map<string, ExtensionFlag>();
  readonly shortcuts = new Map<string, ExtensionShortcut>();
  readonly messageRenderers = new Map<string, MessageRenderer>();
  readonly entryRenderers = new Map<string, EntryRenderer>();
  readonly toolRenderers: ToolRendererResolver[] = [];
  /** The `customType` of each message that it has sent, by which its part of the context is known. */
  readonly messageTypes = new Set<string>();
  readonly providers = new Set<string>();
  markdownTransformer: MarkdownTransformerRegistration | undefined;

  /** Undoes what the extension put into the shared runtime. */
  readonly subscriptions = new DisposableStore();
  #discarded = false;

  constructor(sourceInfo: SourceInfo) {
    this.sourceInfo = sourceInfo;
    this.path = sourceInfo.path;
    this.name = extensionName(sourceInfo.path);
  }

  get isBundled(): boolean {
    return this.path.startsWith(BUNDLED_PREFIX);
  }

  get isDiscarded(): boolean {
    return this.#discarded;
  }

  /** Takes back everything that the extension registered, and makes its `pi` refuse more. */
  discard(): void {
    this.#discarded = true;
    this.subscriptions.dispose();
  }
}

export const BUNDLED_PREFIX = "builtin:";

export function bundledSourceInfo(name: string): SourceInfo {
  return { path: BUNDLED_PREFIX + name, source: "builtin", scope: "temporary", origin: "top-level" };
}

const UNTELLING_NAMES = new Set(["index", "main", "extension", "extensions", "src", "dist", "lib", ".pi"]);

/** The nearest part of the path that says something: `todo` for both `todo.ts` and `todo/src/index.ts`. */
export function extensionName(path: string): string {
  if (path.startsWith(BUNDLED_PREFIX)) return path.slice(BUNDLED_PREFIX.length);
  let name = basename(path, extname(path));
  for (let folder = dirname(path); UNTELLING_NAMES.has(name); folder = dirname(folder)) name = basename(folder);
  return name || basename(path);
}
