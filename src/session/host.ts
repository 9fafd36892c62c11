import type { Api as ModelApi, Model } from "@earendil-works/pi-ai";
import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import type { ExtensionFactory, Settings, ToolDefinition } from "../api/index.ts";
import type { Problem } from "../base/errors.ts";
import type { ModelRuntime } from "../models/model-runtime.ts";
import type { SecretStore } from "../models/secrets.ts";
import type { ResourceOptions } from "../resources/discovery.ts";
import type { Caller } from "../runtime/call-site.ts";
import type { Tracer } from "../runtime/events/dispatch.ts";
import type { ExtensionError } from "../runtime/extension-error.ts";
import type { Extension } from "../runtime/extension.ts";
import type { HostModules } from "../runtime/loading/host-modules.ts";
import type { ExtensionUIHost } from "../runtime/ui-host.ts";
import type { Approver, CallInfo, OpenedPath } from "../tools/action.ts";
import type { FileAccess } from "../tools/environment.ts";
import type { CommandOperations } from "../tools/shell/local-operations.ts";

/** What a chat needs from its surroundings. The editor, the command line and the test kit each supply one. */
export interface SessionHost {
  readonly agentDir: string;
  readonly files: FileAccess;
  readonly approver: Approver;
  readonly trust: TrustHost;
  readonly bundledExtensions: readonly BundledExtension[];
  readonly secrets?: SecretStore;
  readonly ripgrepPath?: string;
  readonly tracer?: Tracer;
  readonly meter?: Meter;
  readonly sandbox?: SandboxHost;

  /** Runs an approved call that may change any file: a command, or a tool that is not Pier's own. Sub-agents' too. */
  aroundEffect?<T>(call: CallInfo, run: () => Promise<T>): Promise<T>;
  /** Whether a deny rule covers a file, for what reaches the model without a tool call. */
  deniesReading?(path: string): boolean;
  /** Whether the approver denies every change now, which the model is told. */
  isReadOnly?(): boolean;
  /** Called for each new set of extension instances, before they load. */
  createUI(): ExtensionUIHost;
  hostModules(cwd: string, extension: Extension): HostModules;
  /** False for a misspelt `builtin:<name>`, which is then a failure to load. */
  isBundledName?(name: string): boolean;
  /** Adds providers and keys of the host's own, before those of extensions. */
  prepareModels?(models: ModelRuntime): Promise<void>;
  /** What a new chat starts with, ahead of the defaults in its settings. */
  recentChoice?(settings: Settings): RecentChoice;
  writeClipboard?(text: string): PromiseLike<void>;
  /** Extension code failed in a session, which goes on. Failures to load are in `AgentSession.loadFailures`. */
  onExtensionError(error: ExtensionError): void;
  /** A call was refused, and not by this host's approver: by an extension, or by a sub-agent's own rules. */
  onBlock?(block: Block): void;
  /** A handler has kept the session waiting for long, and still does. */
  onStall?(caller: Caller): void;
  /** Something went wrong in a session, such as a write to its history. Those at the start are in its `problems`. */
  onProblem(problem: Problem): void;
  /** Asked before each session is made. With false it has no extensions. */
  mayLoadExtensions?(): Promise<boolean>;
  /** Told before each extension starts to load, and with `undefined` once it is through. */
  onLoading?(extension: Extension | undefined): void;
  /** An extension called `ctx.shutdown()`, and the session is idle. */
  requestShutdown?(): void;
}

/** Where the commands run that the approver permits as sandboxed. */
export interface SandboxHost {
  operations(call: CallInfo, shellPath: string | undefined, opened?: OpenedPath): CommandOperations;
  /** Whether commands would run there now, which the model is told. */
  isInUse(): boolean;
}

/** Counts the requests of a chat and of its sub-agents, and may hold them back. */
export interface Meter {
  /** A limit on cost or time is reached, so what can wait for the next run should. */
  readonly isSpent?: boolean;
  /** May wait for the user. With false the run stops, as on Stop. */
  admit(request: PlannedRequest, signal?: AbortSignal): Promise<boolean>;
  /** A reply has come, to whoever asked for it. */
  charge(cost: number, provider: string): void;
}

export interface PlannedRequest {
  /** As `provider/id`. */
  model: string;
  isPriced: boolean;
  /** False for another try, and for a summary. */
  isTurn: boolean;
}

export interface Block extends Pick<CallInfo, "toolName" | "origin"> {
  args: unknown;
  /** Absent if rules denied it. */
  extension?: string;
  reason?: string;
}

export interface RecentChoice {
  model?: { provider: string; modelId: string };
  thinkingLevel?: ThinkingLevel;
}

export interface TrustHost {
  /** The outer bound: nothing of the project's loads, and no extension is asked. */
  isRestricted(): boolean;
  /** An answer that stands before extensions are asked, such as that of `--approve`. */
  readonly override?: boolean;
  /** The last word, when no extension, saved decision or setting has decided. */
  fallback(cwd: string): Promise<boolean>;
}

/** An extension that ships with Pier. It is known as `builtin:<name>`. */
export interface BundledExtension {
  readonly name: string;
  readonly enabledByDefault: boolean;
  /** It is left out in Restricted Mode. */
  readonly startsPrograms?: boolean;
  readonly importFactory: () => Promise<ExtensionFactory>;
}

/** Which tools a session has. Patterns may hold `*`. */
export interface ToolOptions {
  /** The built-in tools that are active when the `defaultTools` setting says nothing. */
  defaults?: readonly string[];
  /** Plain patterns allow those tools alone. A list of only `+name` and `-name` changes the default selection. */
  select?: readonly string[];
  exclude?: readonly string[];
  noBuiltins?: boolean;
  /** Tools that belong to no extension. */
  custom?: readonly ToolDefinition[];
}

/** Choices that hold for a chat through all of its sessions. */
export interface SessionOptions {
  /** A model, or what to look one up by. Otherwise the history's or the default is used. */
  model?: Model<ModelApi> | { provider?: string; pattern: string };
  /** Replaces the `enabledModels` setting. */
  scopedModels?: string[];
  /** For the chosen model's provider, and never stored. */
  apiKey?: string;
  thinkingLevel?: ThinkingLevel;
  tools?: ToolOptions;
  resources?: ResourceOptions;
  /** Values for extensions' flags, read each time they load. */
  flags?: (registered: ReadonlyMap<string, { type: "boolean" | "string" }>) => Map<string, boolean | string>;
  /** Further workspace folders that the agent may work in. */
  otherFolders?: () => readonly string[];
}
