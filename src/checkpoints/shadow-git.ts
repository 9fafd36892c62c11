import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { findProgram } from "../tools/paths.ts";

/** Bytes are stored as they are, whatever the project's own attributes say, and none of its filters runs. */
const ATTRIBUTES = "* -text -filter -ident -working-tree-encoding\n";
/** Left out even where no `.gitignore` says so. */
const EXCLUDED = "node_modules/\n.venv/\n__pycache__/\n";
const MAX_OUTPUT_BYTES = 512 * 1024 ** 2;
const TIMEOUT_MS = 120_000;

/** A git repository of Pier's own, kept elsewhere, whose working tree is a workspace folder. */
export class ShadowGit {
  readonly #gitDir: string;
  readonly #root: string;

  constructor(gitDir: string, root: string) {
    this.#gitDir = gitDir;
    this.#root = root;
  }

  /** The caller holds the store's lock, so a lock of git's own is one that a crash left behind. */
  async prepare(): Promise<void> {
    await rm(join(this.#gitDir, "index.lock"), { force: true });
    const attributes = join(this.#gitDir, "info", "attributes");
    if (existsSync(attributes)) return;
    await mkdir(join(this.#gitDir, "info"), { recursive: true, mode: 0o700 });
    await this.run(["init", "--quiet", "--template="]);
    await writeFile(join(this.#gitDir, "info", "exclude"), EXCLUDED);
    await writeFile(attributes, ATTRIBUTES);
  }

  async run(args: readonly string[], input = ""): Promise<Buffer> {
    const git = findProgram("git");
    if (!git) throw new Error("git is not installed");
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_"));
    const own = { GIT_DIR: this.#gitDir, GIT_WORK_TREE: this.#root };
    const isolated = { GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: join(this.#gitDir, "no-config") };
    const running = promisify(execFile)(git, ["-c", "core.compression=1", ...args], {
      cwd: this.#root,
      env: { ...Object.fromEntries(inherited), ...own, ...isolated },
      encoding: "buffer",
      maxBuffer: MAX_OUTPUT_BYTES,
      timeout: TIMEOUT_MS,
      windowsHide: true,
    });
    // If git ends before it has read everything, its exit code says why.
    running.child.stdin?.on("error", () => undefined).end(input);
    return (await running).stdout;
  }

  /** The fields of a command that was given `-z`. */
  async list(args: readonly string[]): Promise<string[]> {
    return (await this.run(args)).toString().split("\0").slice(0, -1);
  }
}
