import type {
  EntryRenderer,
  ExtensionFlag,
  ExtensionShortcut,
  MessageRenderer,
  ResolvedCommand,
  ToolDefinition,
} from "../api/index.ts";
import { listed } from "../base/listed.ts";
import type { Extension } from "./extension.ts";

export interface Owned<T> {
  readonly extension: Extension;
  readonly value: T;
}

/** Several extensions registered one name. */
export interface Clash {
  kind: keyof typeof CLASHES;
  name: string;
  /** In load order. */
  extensions: Extension[];
  /** Whose registration is used, where only one is. */
  winner: Extension | undefined;
  /** A sentence for the user. */
  message: string;
}

/** Same names have no single rule. */
const CLASHES = {
  tool: { names: (e: Extension) => e.tools, winner: "first" },
  flag: { names: (e: Extension) => e.flags, winner: "first" },
  "message renderer": { names: (e: Extension) => e.messageRenderers, winner: "first" },
  "entry renderer": { names: (e: Extension) => e.entryRenderers, winner: "first" },
  shortcut: { names: (e: Extension) => e.shortcuts, winner: "last" },
  command: { names: (e: Extension) => e.commands, winner: "all" },
  provider: { names: (e: Extension) => e.providers, winner: "merged" },
} as const;

/**
 * What a session's extensions have registered, taken together. It is read again each time, as they may register late.
 */
export class Registry {
  readonly #extensions: readonly Extension[];

  constructor(extensions: readonly Extension[]) {
    this.#extensions = extensions;
  }

  tools(): Map<string, Owned<ToolDefinition>> {
    return keepFirst(this.#extensions, (extension) => extension.tools);
  }

  flags(): Map<string, Owned<ExtensionFlag>> {
    return keepFirst(this.#extensions, (extension) => extension.flags);
  }

  messageRenderers(): Map<string, Owned<MessageRenderer>> {
    return keepFirst(this.#extensions, (extension) => extension.messageRenderers);
  }

  entryRenderers(): Map<string, Owned<EntryRenderer>> {
    return keepFirst(this.#extensions, (extension) => extension.entryRenderers);
  }

  /** By key in lower case. */
  shortcuts(): Map<string, Owned<ExtensionShortcut>> {
    return keepFirst(this.#extensions.toReversed(), (extension) => extension.shortcuts);
  }

  /** By the name that invokes them. Commands of one name are all kept, as `name:1`, `name:2`. */
  commands(): Map<string, Owned<ResolvedCommand>> {
    const owners = this.#ownersOf("command");
    const commands = new Map<string, Owned<ResolvedCommand>>();
    for (const extension of this.#extensions) {
      for (const [name, command] of extension.commands) {
        let invocationName = name;
        if (owners.get(name)?.length !== 1) {
          for (let n = 1; owners.has(invocationName) || commands.has(invocationName); n++)
            invocationName = `${name}:${n}`;
        }
        commands.set(invocationName, { extension, value: { ...command, invocationName } });
      }
    }
    return commands;
  }

  clashes(): Clash[] {
    return (Object.keys(CLASHES) as Clash["kind"][]).flatMap((kind) =>
      [...this.#ownersOf(kind)].flatMap(([name, owners]) => (owners.length > 1 ? [clash(kind, name, owners)] : [])),
    );
  }

  #ownersOf(kind: Clash["kind"]): Map<string, Extension[]> {
    const owners = new Map<string, Extension[]>();
    for (const extension of this.#extensions) {
      for (const name of CLASHES[kind].names(extension).keys())
        owners.set(name, [...(owners.get(name) ?? []), extension]);
    }
    return owners;
  }
}

function keepFirst<T>(
  extensions: readonly Extension[],
  registered: (extension: Extension) => ReadonlyMap<string, T>,
): Map<string, Owned<T>> {
  const kept = new Map<string, Owned<T>>();
  for (const extension of extensions) {
    for (const [name, value] of registered(extension)) if (!kept.has(name)) kept.set(name, { extension, value });
  }
  return kept;
}

function clash(kind: Clash["kind"], name: string, extensions: Extension[]): Clash {
  const rule = CLASHES[kind].winner;
  const winner = { first: extensions[0], last: extensions.at(-1), all: undefined, merged: undefined }[rule];
  const outcome = winner
    ? `The one from ${winner.name} is used.`
    : rule === "all"
      ? `Each gets a number, as in /${name}:1.`
      : "The later one overrides the earlier, field by field.";
  const names = listed(extensions.map((extension) => extension.name));
  return { kind, name, extensions, winner, message: `The ${kind} "${name}" is registered by ${names}. ${outcome}` };
}
