import { describeFlags, type Flag, ParsedArguments, splitFlag, UsageError } from "./parser.ts";

const FLAGS = {
  print: { short: "p", help: "Run the prompts and print the last reply (the default)" },
  mode: { value: "text|json|rpc", help: "json prints every event as a line of JSON. rpc takes commands too" },

  sandbox: { yields: true, help: "Let edits in the workspace and all commands run, the commands in a sandbox" },
  "auto-approve": { help: "Let every tool call run. Without it, a call that would ask is denied" },
  allow: { value: "RULE", help: 'Let commands that match run, as in --allow "npm test". Repeatable' },
  deny: { value: "RULE", yields: true, help: 'Refuse what matches, as in --deny "edit:*.lock". Repeatable' },
  approve: { short: "a", help: "Trust this project's extensions and settings" },
  "no-approve": { short: "na", help: "Do not load this project's extensions and settings" },

  "max-turns": { value: "COUNT", yields: true, help: "Stop with status 3 after this many turns, sub-agents' too" },
  "max-cost": { value: "DOLLARS", yields: true, help: "Stop with status 3 once this much is spent" },
  "max-time": { value: "TIME", yields: true, help: "Stop with status 3 after this long: 90s, 10m, 1h30m" },
  summary: { value: "FILE", yields: true, help: "Write the outcome, cost, files changed and denials as JSON" },
  strict: { yields: true, help: "Fail with status 4 on a denial, or on extensions skipped for lack of trust" },

  model: { value: "PATTERN", help: "The model, as provider/id or a part of its name" },
  provider: { value: "NAME", help: "The provider to look for the model in" },
  "api-key": { value: "KEY", help: "A key for the model's provider. It is not stored" },
  thinking: { value: "LEVEL", help: "off, minimal, low, medium, high, xhigh or max" },
  models: { value: "LIST", help: "The models that extensions may choose among" },
  "list-models": { help: "List the models that are ready to use" },

  continue: { short: "c", help: "Continue this folder's latest chat" },
  session: { value: "FILE|ID", help: "Continue that chat, or start one in that file" },
  "session-id": { value: "ID", help: "Continue the chat with that id, or start one with it" },
  fork: { value: "FILE|ID", help: "Continue in a copy of that chat" },
  "session-dir": { value: "FOLDER", help: "Keep chats there" },
  "no-session": { help: "Keep no history" },
  worktree: { yields: true, help: "Work on a new branch, in a git worktree that is left for you" },
  name: { short: "n", value: "NAME", help: "Name the chat" },

  tools: { short: "t", value: "LIST", help: "Only these tools, or +name and -name to change the default" },
  "exclude-tools": { short: "xt", value: "LIST", help: "Not these tools" },
  "no-builtin-tools": { short: "nbt", help: "Only the tools of extensions" },
  "no-tools": { short: "nt", help: "No tools" },

  extension: { short: "e", value: "PATH", help: "Load this extension too. Repeatable" },
  "no-extensions": { short: "ne", help: "Load only the extensions given with -e" },
  "no-mcp": { help: "Connect to no MCP server" },
  skill: { value: "PATH", help: "Load this skill too. Repeatable" },
  "no-skills": { short: "ns", help: "Load only the skills given with --skill" },
  "prompt-template": { value: "PATH", help: "Load this template too. Repeatable" },
  "no-prompt-templates": { short: "np", help: "Load only the templates given with --prompt-template" },
  "no-themes": { help: "Load no theme" },
  "no-context-files": { short: "nc", help: "Leave out AGENTS.md and CLAUDE.md" },
  "system-prompt": { value: "TEXT|FILE", help: "Replace the system prompt" },
  "append-system-prompt": { value: "TEXT|FILE", help: "Add to the system prompt. Repeatable" },
  "agent-dir": { value: "FOLDER", help: "Use this in place of ~/.pi/agent" },
  trace: { value: "FILE", help: "Write what each extension's handlers did, as lines of JSON" },
  replay: { yields: true, help: "Say what the extensions of -e would have done in this folder's saved chats" },
  offline: { help: "Install and refresh nothing at the start" },

  help: { short: "h", help: "Show this" },
  version: { short: "v", help: "Show the version" },
} satisfies Record<string, Flag>;

type FlagName = keyof typeof FLAGS;
type Registered = ReadonlyMap<string, { type: "boolean" | "string" }>;

/** The command line of a run. What is not in the table is a prompt, or a flag of an extension's. */
export class Arguments extends ParsedArguments<FlagName> {
  readonly #argv: readonly string[];

  /** A flag that yields is read only once the extensions' are known. */
  constructor(argv: readonly string[], registered?: ReadonlyMap<string, unknown>) {
    const isOwn = ([name, { yields }]: [string, Flag]): boolean => !yields || registered?.has(name) === false;
    const own = Object.fromEntries(Object.entries(FLAGS).filter(isOwn)) as Record<FlagName, Flag>;
    super(own, argv, { freeText: true });
    this.#argv = argv;
  }

  /** The same command line, with the flags that yield and that no extension has taken. */
  beside(registered: ReadonlyMap<string, unknown>): Arguments {
    return new Arguments(this.#argv, registered);
  }

  /** Parts what is left into prompts and the flags that extensions registered. */
  remainder(registered: Registered): { prompts: string[]; flags: Map<string, boolean | string>; unknown: string[] } {
    const result = { prompts: [] as string[], flags: new Map<string, boolean | string>(), unknown: [] as string[] };
    const words = [...this.beside(registered).rest];
    for (let word = words.shift(); word !== undefined; word = words.shift()) {
      const { name, value } = splitFlag(word);
      const type = name === undefined ? undefined : registered.get(name)?.type;
      if (name === undefined) result.prompts.push(word);
      else if (type === undefined) result.unknown.push(`--${name}`);
      else if (type === "boolean") result.flags.set(name, value !== "false");
      else if (value !== undefined || words.length > 0) result.flags.set(name, value ?? words.shift() ?? "");
      else throw new UsageError(`--${name} needs a value.`);
    }
    result.prompts.push(...this.afterDashes);
    return result;
  }
}

export function helpText(): string {
  return [
    "Pier's agent, without the editor.",
    "",
    "Usage: pier [options] [@file ...] [prompt ...]",
    "       pier install|remove|update|list [source] [-l]",
    "",
    "Prompts run one after another. Files and standard input go with the first.",
    "",
    describeFlags(FLAGS),
    "",
    "Extensions can add flags of their own.",
  ].join("\n");
}
