import fs from "node:fs";
import path from "node:path";
import { asModule } from "./overlay.ts";

type Operation = (...args: unknown[]) => unknown;

const ONE_PATH = `access appendFile chmod chown createReadStream createWriteStream exists lstat mkdir mkdtemp open opendir
  readFile readdir readlink realpath rm rmdir stat statfs truncate unlink unwatchFile utimes watch watchFile writeFile`;

/** Which parameters are paths, by the name of the operation. A link's target is relative to the link. */
const PATH_PARAMETERS = new Map<string, number[]>([
  ...ONE_PATH.split(/\s+/).map((name): [string, number[]] => [name, [0]]),
  ...["copyFile", "cp", "link", "rename"].map((name): [string, number[]] => [name, [0, 1]]),
  ["symlink", [1]],
]);

/** `fs` and `path`, with relative paths that start in the chat's folder. */
export function createFileModules(cwd: string): Record<string, unknown> {
  const promises = withFolder(fs.promises, cwd);
  return {
    fs: withFolder(fs, cwd, { promises }),
    "fs/promises": promises,
    path: asModule(path, {
      resolve: (...parts: string[]) => path.resolve(cwd, ...parts),
      relative: (from: string, to: string) => path.relative(path.resolve(cwd, from), path.resolve(cwd, to)),
    }),
  };
}

function withFolder<T extends object>(module: T, cwd: string, more: Record<string, unknown> = {}): T {
  // Joined as text, so that a trailing separator and `link/..` keep their meaning.
  const inFolder = (given: unknown): unknown =>
    typeof given === "string" && given !== "" && !path.isAbsolute(given) ? cwd + path.sep + given : given;
  const operations = Object.keys(module).flatMap((name) => {
    const positions = PATH_PARAMETERS.get(name.replace(/Sync$/, ""));
    if (!positions) return [];
    const apply = (operation: Operation, _this: unknown, args: unknown[]): unknown =>
      operation(...args.map((arg, position) => (positions.includes(position) ? inFolder(arg) : arg)));
    return [[name, new Proxy(Reflect.get(module, name) as Operation, { apply })] as const];
  });
  return asModule(module, { ...Object.fromEntries(operations), ...more });
}
