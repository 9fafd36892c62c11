/** The instruction files and rules of other agents, and when each applies. */
import { basename, join, relative } from "node:path";
import picomatch from "picomatch";
import { isInside } from "../../src/base/paths.ts";
import { typeOf } from "../../src/resources/folder.ts";
import type { ContextFile } from "../../src/resources/instructions.ts";
import { CLAUDE_FILES, claudeDir, codexDir } from "../../src/resources/other-agents.ts";
import { withSlashes } from "../../src/resources/patterns.ts";
import { canonical } from "../../src/resources/place.ts";
import { type Document, parseDocument } from "./front-matter.ts";
import { importsOf } from "./imports.ts";
import type { Origin, Reader } from "./reader.ts";
import type { Source } from "./sources.ts";

export interface Instruction extends ContextFile {
  /** Takes an absolute path. An instruction without it applies from the start. */
  appliesTo?: (path: string) => boolean;
}

/** The globs of the files that it is for, or none if the model or the user has to ask for it. */
type When = "always" | string[];

interface Format {
  source: Source;
  /** Files, of which the first that is there counts. With `name`, a folder. */
  at: string[];
  name?: RegExp;
  /** A format without it has no front matter. */
  when?: (document: Document) => When;
}

const anywhere = (glob: string): string => (glob.includes("/") ? glob : `**/${glob}`);
const byPaths = (document: Document): When => (document.list("paths").length > 0 ? document.list("paths") : "always");
const byGlobs = (document: Document): When =>
  document.flag("alwaysApply") ? "always" : document.list("globs").map(anywhere);
const byApplyTo = (document: Document): When =>
  document.list("applyTo").map((glob) => (/^(\.?\/|\*\*|!)/.test(glob) ? glob : `**/${glob}`));

const AGENTS: Format = {
  source: "codex-instructions",
  at: ["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "agents.md"],
};
const CLAUDE: Format = { source: "claude-instructions", at: CLAUDE_FILES };
const CLAUDE_RULES: Format = { source: "claude-rules", at: ["rules"], name: /\.md$/i, when: byPaths };

const IN_A_PROJECT: readonly Format[] = [
  CLAUDE,
  { ...CLAUDE, at: [".claude/CLAUDE.md"] },
  { ...CLAUDE_RULES, at: [".claude/rules"] },
  { source: "cursor-rules", at: [".cursorrules"] },
  { source: "cursor-rules", at: [".cursor/rules"], name: /\.mdc?$/i, when: byGlobs },
  { source: "cline-rules", at: [".clinerules"] },
  { source: "cline-rules", at: [".clinerules"], name: /\.(md|txt)$/i, when: byPaths },
  { source: "copilot-instructions", at: [".github/copilot-instructions.md"] },
  { source: "copilot-instructions", at: [".github/instructions"], name: /\.instructions\.md$/i, when: byApplyTo },
  { ...CLAUDE, at: ["CLAUDE.local.md"] },
];

/** Cline keeps these beside its rules. */
const NO_RULES = /[\\/]\.clinerules[\\/](workflows|hooks|skills)[\\/]/;
const MAX_GLOB_CHARS = 10_000;
const EVERY_FILE = /^\*\*(\/\*+)?$/;
/** A folder such as Next.js's `app/(auth)`, which the matcher would take for a group of alternatives. */
const ROUTE_GROUP = /(?<=^|\/)\(([^()|/]*)\)/g;
const ONLY_POINTS = /^\W*(?:(?:see|read)\W+)?(?:AGENTS\.md\W*)+$/i;

/** Finds instructions, and gives none twice: not by another name, and not as a copy. */
export class Instructions {
  readonly #reader: Reader;
  /** What Pier has loaded by itself. */
  readonly #own: readonly ContextFile[];
  /** The file that each real path and each text is in effect through. */
  readonly #inEffect = new Map<string, string>();

  constructor(reader: Reader, own: readonly ContextFile[]) {
    this.#reader = reader;
    this.#own = own;
    for (const file of own) this.#remember(file);
  }

  /** Their globs start at `cwd`. */
  ofUser(cwd: string): Instruction[] {
    return [
      ...[CLAUDE, CLAUDE_RULES].flatMap((format) => this.#find(format, claudeDir(), cwd)),
      ...this.#find(AGENTS, codexDir(), cwd),
    ];
  }

  /** The chat's folder, or one above it. */
  ofProject(folder: string): Instruction[] {
    return IN_A_PROJECT.flatMap((format) => this.#find(format, folder, folder, folder));
  }

  /** A folder below the chat's. All that it has is for its own files alone. */
  ofSubfolder(folder: string, cwd: string): Instruction[] {
    // Sibling folders may well have the same text, and each needs it.
    const own = new Instructions(this.#reader, this.#own);
    for (const [key, path] of this.#inEffect) own.#inEffect.set(key, path);
    return [AGENTS, ...IN_A_PROJECT]
      .flatMap((format) => own.#find(format, folder, folder, cwd))
      .map((found) => ({ appliesTo: (path: string) => isInside(folder, path), ...found }));
  }

  #find({ source, at, name, when }: Format, folder: string, globRoot: string, within?: string): Instruction[] {
    const origin = { source, within };
    const places = at.map((place) => join(folder, place));
    const paths = name
      ? places.flatMap((place) => this.#reader.list(origin, place, name)).filter((path) => !NO_RULES.test(path))
      : places.filter((path) => typeOf(path) === "file").slice(0, 1);
    return paths.flatMap((path) => {
      const own = this.#own.find((file) => file.path === path);
      if (own) return this.#imported(own, origin);
      const text = this.#reader.read(origin, path);
      if (text === undefined) return [];
      if (!when) return this.#always({ path, content: text }, origin);
      const document = parseDocument(text);
      return this.#rule({ path, content: document.body }, origin, when(document), document, globRoot);
    });
  }

  #rule(file: ContextFile, origin: Origin, when: When, document: Document, globRoot: string): Instruction[] {
    const { path } = file;
    const note = (note: string): void => this.#reader.note(origin, { path, loaded: true, note });
    if (when === "always" || (when.length === 1 && EVERY_FILE.test(when.join()))) return this.#always(file, origin);
    if (when.length > 0) {
      if (when.join().length > MAX_GLOB_CHARS) {
        this.#reader.skip(origin, path, "its globs are too long");
        return [];
      }
      note(`for ${when.join(", ")}`);
      const appliesTo = matcher(when, globRoot);
      return [file, ...this.#importsIn(file, origin)].map((found) => ({ ...found, appliesTo }));
    }
    const description = document.text("description");
    if (description === "") {
      this.#reader.skip(origin, path, "it applies only when you mention it");
      return [];
    }
    note("when the model finds it relevant");
    return [{ path, content: `Read this file first if it fits the task: ${description}` }];
  }

  #always(file: ContextFile, origin: Origin): Instruction[] {
    const { path, content } = file;
    const pointsTo = ONLY_POINTS.test(content.replace(/^#.*/gm, "")) ? join(path, "..", "AGENTS.md") : path;
    const first = this.#inEffect.get(canonical(pointsTo)) ?? this.#inEffect.get(content.trim());
    const note = first && `the same as ${basename(first)}`;
    this.#reader.note(origin, { path, loaded: true, note });
    if (first === undefined) this.#remember(file);
    // Where the two are one, the imports are still Claude Code's to ask for.
    const same = this.#own.find((own) => own.path === first) ?? file;
    return [...(first === undefined ? [file] : []), ...this.#imported(same, origin)];
  }

  #imported(file: ContextFile, origin: Origin): ContextFile[] {
    const files = this.#importsIn(file, origin);
    for (const imported of files) this.#remember(imported);
    return files;
  }

  #importsIn(file: ContextFile, origin: Origin): ContextFile[] {
    const all = origin.source.startsWith("claude") ? importsOf(file, origin, this.#reader) : [];
    const files = all.filter(({ path }) => !this.#inEffect.has(canonical(path)));
    for (const { path } of files) this.#reader.note(origin, { path, loaded: true, note: "imported" });
    return files;
  }

  #remember({ path, content }: ContextFile): void {
    this.#inEffect.set(canonical(path), path).set(content.trim(), path);
  }
}

/** A glob that names a folder covers what is in it. */
function matcher(globs: string[], root: string): (path: string) => boolean {
  const widen = (glob: string): string[] => {
    const plain = glob.replace(/^!?(\.?\/)?|\/$/g, "").replace(ROUTE_GROUP, "\\($1\\)");
    return plain === "" ? [] : plain.endsWith("*") ? [plain] : [plain, `${plain}/**`];
  };
  const ignore = globs.filter((glob) => glob.startsWith("!")).flatMap(widen);
  const wanted = globs.filter((glob) => !glob.startsWith("!")).flatMap(widen);
  const isMatch = picomatch(wanted, { dot: true, ignore });
  return (path) => isInside(root, path) && isMatch(withSlashes(relative(root, path)));
}
