/**
 * The backend for Linux. The library's own gives each command a new network, scans the tree each time and leaves
 * placeholders in it, so here each command joins the chat's namespaces and gets only its mounts from bwrap.
 */
import { mkdirSync, writeFileSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { delimiter, dirname, join } from "node:path";
import { ownNamespaces } from "../programs.ts";
import type { Backend, Confinement } from "./backend.ts";
import { ancestors, existing, inspect, isWithin } from "./disk.ts";
import { withGitBlindTo } from "./git-settings.ts";
import type { Layout } from "./layout.ts";
import { Loopback } from "./loopback.ts";
import { Namespaces } from "./namespaces.ts";
import type { MayConnect, NetworkProxy } from "./proxy.ts";
import { RUNTIME, Sockets } from "./sockets.ts";
import { StandIns } from "./stand-ins.ts";

/** bwrap takes 9,000. */
const MOST_ARGUMENTS = 8990;
/** Says which command a process belongs to. */
const MARK = /PIER_SANDBOX_COMMAND=(\d+)/;

export class Bubblewrap implements Backend {
  readonly proxyPort: number;
  readonly #namespaces: Namespaces;
  readonly #loopback: Loopback;
  readonly #sockets: Sockets;
  /** The helper's own mounts, which show secrets and so are hidden. */
  readonly #mounts: string;
  #lastMount = 0;

  static async start(folder: string, proxy: NetworkProxy, mayConnect: MayConnect, onEnd: () => void): Promise<Backend> {
    const namespaces = await Namespaces.start(onEnd);
    const [door, isShared] = await Promise.all([
      namespaces.listen({ host: "127.0.0.1", port: 0 }),
      namespaces.mount("--make-rshared", "/"),
    ]);
    if (!door || !isShared) throw new Error("The sandbox cannot enter the namespaces that it made.");
    door.on("connection", (socket) => proxy.server.emit("connection", Object.assign(socket, { allowHalfOpen: true })));
    return new Bubblewrap(folder, namespaces, (door.address() as AddressInfo).port, mayConnect);
  }

  private constructor(folder: string, namespaces: Namespaces, proxyPort: number, mayConnect: MayConnect) {
    this.proxyPort = proxyPort;
    this.#namespaces = namespaces;
    this.#loopback = new Loopback(namespaces, proxyPort, mayConnect);
    this.#mounts = join(folder, "mounts");
    mkdirSync(this.#mounts);
    this.#sockets = new Sockets(namespaces, join(this.#mounts, "empty"));
  }

  readonly overlay = async (lower: string): Promise<string | undefined> => {
    const base = join(this.#mounts, `${++this.#lastMount}`);
    for (const name of ["upper", "work", "both"]) mkdirSync(join(base, name), { recursive: true });
    const options = `userxattr,lowerdir=${lower},upperdir=${base}/upper,workdir=${base}/work`;
    if (/[,:\\"]/.test(lower + base)) return undefined;
    return (await this.#namespaces.mount("-t", "overlay", "-o", options, "overlay", `${base}/both`))
      ? `${base}/both`
      : undefined;
  };

  confine(confinement: Confinement): ReturnType<Backend["confine"]> {
    const { id, argv, cwd, env, layout, layers, reserved, folder } = confinement;
    const standIns = new StandIns(folder);
    const view = join(folder, "view");
    mkdirSync(view);
    for (const path of [RUNTIME, this.#mounts]) if (inspect(path)) layout.rules.set(path, "hidden");
    for (const path of layers.keys()) if (layout.accessTo(path) === "read") layout.rules.set(path, "write");
    const args = [...ownNamespaces(), ...mounts(layout, layers, standIns, env), ...pins(layout, view), "--chdir", cwd];
    // The programs that come before confinement do not get the environment, which could make them load a library.
    for (const [name, value] of Object.entries(withGitBlindTo([...standIns.files.keys(), ...reserved], confinement)))
      if (value !== undefined) args.push("--setenv", name, value);
    if (args.length > MOST_ARGUMENTS)
      throw new Error(
        `The workspace has ${standIns.files.size} files that are secret or under a read: deny rule, which is more than the sandbox can hide.`,
      );
    if (args.some((arg) => arg.includes("\0"))) throw new Error("A path or a variable cannot hold a NUL character.");
    // From files, or `pkill -f` would find its pattern in the arguments of the programs that run it.
    writeFileSync(join(folder, "args"), args.map((arg) => `${arg}\0`).join(""));
    writeFileSync(join(folder, "run"), `exec ${argv.map(quote).join(" ")}\n`);
    const { bash, bwrap, nsenter } = this.#namespaces.programs;
    // With -p, bash runs no file that the environment names.
    const inside = `exec ${quote(bwrap)} --args 3 -- ${quote(bash)} -p "$0/run" 3<"$0/args"`;
    return {
      program: nsenter,
      args: [...this.#namespaces.enter("--mount", "--net", "--pid", "--ipc"), bash, "--norc", "-c", inside, folder],
      env: { PIER_SANDBOX_COMMAND: `${id}` },
      secretsRead: () => standIns.read(),
    };
  }

  async update(): Promise<void> {
    await Promise.all([this.#loopback.update(), this.#sockets.cover()]);
  }

  stillRunning(ids: number[]): number[] {
    const owners = this.#namespaces.environments().map((environment) => Number(MARK.exec(environment)?.[1]));
    return owners.every((owner) => ids.includes(owner)) ? ids.filter((id) => owners.includes(id)) : ids;
  }

  activity(shells: number): string | undefined {
    return this.#namespaces.activity(shells);
  }

  /** A mount spreads to the commands with the options of its source, and a later change of them does not. */
  protect(path: string): boolean {
    const source = join(this.#mounts, `${++this.#lastMount}`);
    if (inspect(path)?.isDirectory()) mkdirSync(source);
    else writeFileSync(source, "");
    return (
      this.#namespaces.mountSync("--bind", "-o", "ro,nosuid,nodev", path, source) &&
      this.#namespaces.mountSync("--bind", source, path)
    );
  }

  end(): Promise<void> {
    return this.#namespaces.end();
  }
}

/**
 * Renaming a folder would carry what is guarded in it to a name that is not, and a folder that is mounted on cannot be
 * renamed. That is done in a second view of the files, then covered, since in the first it would keep files from being
 * moved in or out. It comes last, and uses tmpfs, because bwrap reads the list of all mounts for each bind.
 */
function pins(layout: Layout, view: string): string[] {
  const guarded = layout.pathsWith("protected", "hidden", "read");
  const folders = [...new Set(guarded.flatMap(ancestors))].filter(
    (folder) => !layout.rules.has(folder) && layout.accessTo(folder) === "write" && inspect(folder),
  );
  if (folders.length === 0) return [];
  const deepestFirst = folders.sort().reverse();
  const mounts = deepestFirst.flatMap((folder) => ["--tmpfs", join(view, folder)]);
  return ["--ro-bind", "/", view, ...mounts, "--tmpfs", view, "--remount-ro", view];
}

function mounts(layout: Layout, layers: Confinement["layers"], standIns: StandIns, env: NodeJS.ProcessEnv): string[] {
  const emptied: string[] = [];
  // Sorted, a folder comes before what is in it.
  const args = [...layout.rules.keys()].sort().flatMap((path) => {
    const access = layout.rules.get(path);
    if (access !== "hidden")
      return [access === "write" ? "--bind-try" : "--ro-bind-try", layers.get(path) ?? path, path];
    const stats = inspect(path);
    if (stats?.isDirectory()) {
      emptied.push(path);
      return ["--tmpfs", path];
    }
    const standIn = stats && standIns.add(path, stats);
    // On a read-only mount, reading would not set the time of access.
    return standIn ? ["--bind", standIn, path] : [];
  });
  return [...args, ...programLinks(env), ...emptied.flatMap((path) => ["--remount-ro", path])];
}

/** NixOS and fnm reach programs through links in the runtime folder. */
function programLinks({ PATH = "" }: NodeJS.ProcessEnv): string[] {
  return [...new Set(PATH.split(delimiter))].flatMap((folder) => {
    const real = isWithin(RUNTIME, dirname(folder)) ? existing(folder) : undefined;
    return real && !isWithin(RUNTIME, real) ? ["--symlink", real, folder] : [];
  });
}

const quote = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;
