/** What in a repository can make git run a program. */
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { expandHome, isInside } from "../../base/paths.ts";
import { ancestors, attempt, existing, inspect, located, namesIn, textOf } from "./disk.ts";

/** What `init`, `clone`, editors and the like write, and who commits. Any other setting may name a program. */
const HARMLESS_SETTING = new RegExp(
  `^(${[
    "core\\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|worktree)",
    "core\\.(autocrlf|eol|sparsecheckout|sparsecheckoutcone)",
    "extensions\\.(objectformat|refstorage|worktreeconfig|relativeworktrees)",
    "remote\\.(url|pushurl|fetch|mirror|tagopt|promisor|partialclonefilter|gh-resolved)",
    "branch\\.(remote|pushremote|merge|rebase|description|(vscode|gh|github|gk)-[\\w-]+)",
    "push\\.(default|autosetupremote)|fetch\\.prune|lfs\\.repositoryformatversion",
    "submodule\\.(url|active)|user\\.(name|email)|(commit|tag)\\.gpgsign|init\\.defaultbranch|pull\\.(rebase|ff)|gc\\.auto",
  ].join("|")})$`,
);

interface Line {
  text: string;
  /** The text with its section's heading, on which its meaning depends. */
  inFull: string;
  /** Without the subsection: `remote.url`. Empty for a heading, and `undefined` for a line in an unusual form. */
  key: string | undefined;
  value: string;
}

function parseConfig(config: string): Line[] {
  let heading = "";
  return config.split("\n").map((text) => {
    const isHeading = /^\s*\[/.test(text);
    if (isHeading) heading = text;
    const line = { text, inFull: `${heading}\n${text}`, value: "" };
    const section = /^\s*\[([\w-]+)(?: "[^"\\]*")?\]\s*$/.exec(heading)?.[1];
    if (/^\s*([#;].*)?\r?$/.test(text)) return { ...line, key: "" };
    if (isHeading) return { ...line, key: section && "" };
    const [, name, value = ""] = /^\s*([\w-]+)\s*=([^\\]*)$/.exec(text) ?? [];
    const key = section && name && `${section}.${name}`.toLowerCase();
    return { ...line, key, value: value.trim().replaceAll('"', "") };
  });
}

/** The lines that are harmless, or that the user's own version had. */
export function harmlessPartOf(config: string, usersOwn = ""): string {
  const known = new Set(parseConfig(usersOwn).map(({ inFull }) => inFull));
  // An address such as `ext::…` names a helper program.
  const isKept = ({ inFull, key, value }: Line): boolean =>
    key === "" || known.has(inFull) || (HARMLESS_SETTING.test(key ?? "") && !/^\w+::/.test(value));
  const kept = parseConfig(config).filter(isKept);
  return kept.map(({ text }) => text).join("\n");
}

export const isConfig = (path: string): boolean => /\/config(\.worktree)?$/.test(path);

export function settingsIn(file: string, key: RegExp): string[] {
  const lines = parseConfig(textOf(located(file)) ?? "");
  return lines.flatMap((line) => (line.key && key.test(line.key) && line.value ? expandHome(line.value) : []));
}

export function userConfigs(): string[] {
  return [join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git/config"), join(homedir(), ".gitconfig")];
}

/** The files and folders from which a repository takes programs to run. They need not exist. */
export function controlsOf(repository: string): string[] {
  return ["config", "config.worktree", "commondir", "hooks"].map((name) => join(repository, name));
}

/** More of them, which those lead to. */
export function referencedBy(repository: string): string[] {
  const common = pointedTo(join(repository, "commondir")) ?? repository;
  const config = join(common, "config");
  const included = settingsIn(config, /^include(if)?\.path$/).map((path) => resolve(common, path));
  const hooks = [...userConfigs(), config, join(repository, "config.worktree"), ...included]
    .flatMap((file) => settingsIn(file, /^core\.hookspath$/))
    // Husky's hooks, in `.husky/_`, run the scripts one folder up.
    .map((path) => resolve(workTreeOf(repository), path.replace(/\/_\/?$/, "")));
  const linked = namesIn(join(repository, "hooks"))
    .filter((name) => !name.endsWith(".sample"))
    .map((name) => located(join(repository, "hooks", name)));
  return [...included, ...hooks, ...linked.filter((path) => dirname(path) !== join(repository, "hooks"))];
}

/** Whether this real path is among what the repository of its checkout leads to, such as a hook in `.husky`. */
export function isRunByGit(path: string): boolean {
  const checkout = checkoutOf(path);
  const repository = checkout && repositoryOf(checkout);
  return repository ? referencedBy(repository).some((place) => isInside(located(place), path)) : false;
}

/** The checkout that a repository says it belongs to. A worktree's and a submodule's lie apart from it. */
function workTreeOf(repository: string): string {
  const entry = pointedTo(join(repository, "gitdir"));
  const [configured = ".."] = settingsIn(join(repository, "config"), /^core\.worktree$/);
  return entry ? dirname(entry) : resolve(repository, configured);
}

/** Whether it is as git itself makes it. `isWatched` says whether a repository in that folder would be checked too. */
export function isHarmless(path: string, isWatched: (folder: string) => boolean, usersConfig?: string): boolean {
  const name = basename(path);
  if (name === "hooks")
    return inspect(path)?.isDirectory() === true && namesIn(path).every((hook) => hook.endsWith(".sample"));
  const text = textOf(path);
  if (text === undefined) return false;
  if (isConfig(path)) return harmlessPartOf(text, usersConfig) === text;
  // git makes these two first, and then writes them.
  if (name === "commondir") return /\/worktrees\/[^/]+$/.test(dirname(path)) && ["", "../..\n"].includes(text);
  return name === ".git" && (text === "" || isWatched(pointedTo(path) ?? ""));
}

/** The folder that a `.git` file, or a `commondir` or `gitdir` file in a repository, names. */
export function pointedTo(file: string): string | undefined {
  const text = textOf(file);
  const target = (basename(file) === ".git" ? text?.replace(/^gitdir: /, "") : text)?.replace(/[\r\n]+$/, "");
  return target ? located(target.startsWith("/") ? target : `${dirname(file)}/${target}`) : undefined;
}

/** Whether the index holds the four bytes of a submodule's mode. Now and then, it does so by chance. */
export function mayHaveSubmodules(repository: string): boolean {
  const mode = Buffer.from([0, 0, 0xe0, 0]);
  return namesIn(repository)
    .flatMap((name) => (/^(index|sharedindex\.\w+)$/.test(name) ? located(join(repository, name)) : []))
    .some((index) => inspect(index)?.isFile() && (attempt(() => readFileSync(index).includes(mode)) ?? true));
}

/** The top folder of the checkout that a path is in. */
export function checkoutOf(path: string): string | undefined {
  return [path, ...ancestors(path)].find((folder) => inspect(join(folder, ".git")));
}

/** The folder with a checkout's `HEAD` and index. */
export function repositoryOf(checkout: string): string | undefined {
  const entry = join(checkout, ".git");
  return inspect(entry)?.isFile() ? pointedTo(entry) : existing(entry);
}

/** Where `git commit` in this folder writes. That is outside it for a worktree, a submodule or a part of a checkout. */
export function storeOf(folder: string): string | undefined {
  const checkout = checkoutOf(folder);
  const repository = checkout && repositoryOf(checkout);
  if (!repository || checkout === located(homedir())) return undefined;
  if (repository === join(checkout, ".git")) return repository;
  // A `.git` file could name any repository of the user's, so that must name this checkout in turn.
  if (pointedTo(join(repository, "gitdir")) === join(checkout, ".git"))
    return dirname(dirname(repository)) === pointedTo(join(repository, "commondir"))
      ? dirname(dirname(repository))
      : undefined;
  const [worktree] = settingsIn(join(repository, "config"), /^core\.worktree$/);
  return worktree && resolve(repository, worktree) === checkout ? repository : undefined;
}
