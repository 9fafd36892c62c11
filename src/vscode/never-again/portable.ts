/** Takes out of a call, or a text, what must not be committed: secrets, and the folders of this machine. */
import { homedir } from "node:os";
import { relative, sep } from "node:path";
import { isJsonObject } from "../../base/json-file.ts";
import { realLocation } from "../../base/paths.ts";
import { isSecretFile } from "../../base/secret-files.ts";
import { inProject } from "../../base/worktree-record.ts";
import { KEY_PREFIX, Masker } from "../../runtime/trace/masker.ts";
import { textOf } from "../transcript/call.ts";
import type { Call } from "./incidents.ts";

const TELLS_ITS_KIND = new RegExp(`^(?:${KEY_PREFIX}|eyJ)|-----[A-Z ]+-----`, "g");
/** In a file of secrets, all but the names of variables. */
const VALUES = /^(\s*(?:export )?[A-Z][A-Z\d_]*=)?(.*)$/gm;

export class Portable {
  readonly #masker = new Masker(lookalike);
  /** The longest folder first, since the workspace is mostly inside the home. */
  readonly #folders: [pattern: RegExp, name: string][];

  constructor([cwd = "", ...others]: readonly string[]) {
    const named = [
      ...[cwd, inProject(cwd)].map((folder) => ({ folder, name: "." })),
      ...others.map((folder) => ({ folder, name: relative(cwd, folder).replaceAll(sep, "/") })),
      { folder: homedir(), name: "~" },
    ];
    this.#folders = named
      .flatMap((each) => [each, { ...each, folder: realLocation(each.folder) }])
      .sort((a, b) => b.folder.length - a.folder.length)
      .map(({ folder, name }) => [patternFor(folder), name]);
  }

  text(text: string): string {
    return this.#masker.text(this.#withoutFolders(text));
  }

  call({ name, input }: Call): Call {
    const holdsSecrets = isSecretFile(textOf(input, "path") ?? "");
    const clean = (value: unknown, key: string): unknown => {
      if (Array.isArray(value)) return value.map((item) => clean(item, key));
      if (isJsonObject(value))
        return Object.fromEntries(Object.entries(value).map(([inner, item]) => [inner, clean(item, inner)]));
      if (typeof value !== "string") return value;
      const text = this.#withoutFolders(value);
      if (key === "path") return this.#masker.text(text.replaceAll(sep, "/").replace(/^\.\/(?=.)/, ""));
      if (!holdsSecrets) return this.#masker.field(key, text);
      return text.replace(VALUES, (_, variable: string = "", rest: string) => variable + lookalike(rest));
    };
    return { name, input: clean(input, "") };
  }

  #withoutFolders(text: string): string {
    return this.#folders.reduce((rest, [pattern, name]) => rest.replace(pattern, () => name), text);
  }
}

/** Matches a folder as a whole, with either kind of slash. */
function patternFor(folder: string): RegExp {
  const names = folder.split(sep).map((name) => name.replace(/\W/g, "\\$&"));
  const source = names.join(String.raw`[\\/]`);
  return new RegExp(String.raw`(?:file://|(?<![\w.~]))${source}(?![\w-]|\.\w)`, sep === "/" ? "g" : "gi");
}

/** A stand-in of the same shape, so that a guard against keys knows it for one. */
function lookalike(secret: string): string {
  const blank = secret
    .replace(/\p{Lu}/gu, "X")
    .replace(/(?!X)\p{L}/gu, "x")
    .replace(/\d/g, "0");
  const restore = (text: string, { 0: kept, index }: RegExpExecArray): string =>
    text.slice(0, index) + kept + text.slice(index + kept.length);
  return [...secret.matchAll(TELLS_ITS_KIND)].reduce(restore, blank);
}
