import childProcess, { type SpawnOptions } from "node:child_process";
import { promisify } from "node:util";
import type { ExtensionScope } from "../scope.ts";
import { redirect } from "./launch.ts";
import { asModule } from "./overlay.ts";

type Starter = ((...parameters: unknown[]) => unknown) & { [promisify.custom]?: Starter };

const STARTERS = ["spawn", "spawnSync", "exec", "execSync", "execFile", "execFileSync", "fork"] as const;

/** `node:child_process`, with every launch redirected for the extension's chat. */
export function createChildProcess(scope: ExtensionScope): typeof childProcess {
  const starters = STARTERS.map((name) => {
    const start = childProcess[name] as Starter;
    const [adapted, promised] = [adapt(scope, name, start), start[promisify.custom]];
    if (promised) adapted[promisify.custom] = adapt(scope, name, promised);
    return [name, adapted] as const;
  });
  return asModule(childProcess, Object.fromEntries(starters));
}

function adapt(scope: ExtensionScope, name: (typeof STARTERS)[number], start: Starter): Starter {
  return (command, ...rest) => {
    if (typeof command !== "string") return start(command, ...rest);
    // All that follows the command is optional, so each parameter is known by its type.
    const args = (rest.find(Array.isArray) ?? []) as string[];
    const options = (rest.find((one) => one && typeof one === "object" && !Array.isArray(one)) ?? {}) as SpawnOptions;
    const callback = rest.filter((one) => typeof one === "function");

    const takesArgs = name !== "exec" && name !== "execSync";
    const { cwd, env } = options;
    const how = { cwd, env, inShell: !takesArgs || Boolean(options.shell), blocking: name.endsWith("Sync") };
    // `fork` names a script, which this process's own program runs.
    const launch =
      name === "fork"
        ? { ...redirect(scope, { ...how, command: process.execPath, args }), command }
        : redirect(scope, { ...how, command, args });
    const tail = [{ ...options, cwd: launch.cwd, env: launch.env }, ...callback];
    return takesArgs ? start(launch.command, launch.args, ...tail) : start(command, ...tail);
  };
}
