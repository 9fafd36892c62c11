import { join, resolve } from "node:path";
import { inspect } from "node:util";
import { packageRoot } from "../base/assets.ts";
import { errorMessage } from "../base/errors.ts";
import { readJsonFile } from "../base/json-file.ts";
import { reportStrayError } from "../runtime/stray-errors.ts";
import { Arguments, helpText } from "./arguments.ts";
import { UsageError } from "./parser.ts";
import { run } from "./run.ts";
import { statusOf } from "./status.ts";
import { Supervisor } from "./supervisor.ts";

const PACKAGE_COMMANDS = ["install", "remove", "uninstall", "update", "list"];

async function main(argv: string[]): Promise<number> {
  if (PACKAGE_COMMANDS.includes(argv[0] ?? "")) return await (await import("./packages.ts")).runPackageCommand(argv);
  const args = new Arguments(argv);
  if (args.has("help")) return print(helpText());
  if (args.has("version")) return print(String(readJsonFile(join(packageRoot, "package.json")).version));
  // Through the environment, so that extensions and the programs that they start see the same.
  const agentDir = args.get("agent-dir");
  if (agentDir !== undefined) process.env.PI_CODING_AGENT_DIR = resolve(agentDir);
  if (args.has("offline")) process.env.PI_OFFLINE = "1";
  if (args.rest.includes("--replay") && args.has("extension")) {
    const status = await (await import("./replay.ts")).runReplay(args);
    if (status !== undefined) return status;
  }
  const supervisor = new Supervisor(args);
  return await supervisor.oversee(() => run(args, supervisor));
}

function print(text: string): number {
  process.stdout.write(`${text}\n`);
  return 0;
}

function fail(error: unknown): number {
  const hint = error instanceof UsageError ? " See pier --help." : "";
  process.stderr.write(`${errorMessage(error)}${hint}\n`);
  return statusOf(error);
}

// A reader that has seen enough, such as `head`, is no reason to lose the rest of the run.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);
// An extension's error is reported, and the run goes on. After one of Pier's own, nothing can be relied on.
for (const event of ["uncaughtException", "unhandledRejection"]) {
  process.on(event, (thrown: unknown) => {
    if (reportStrayError(thrown)) return;
    process.stderr.write(`${inspect(thrown)}\n`);
    process.exit(1);
  });
}
const status = await main(process.argv.slice(2)).catch(fail);
// An extension may have left a timer or a watcher behind, which would keep the process alive.
await Promise.all(
  [process.stdout, process.stderr].map((stream) => new Promise((flushed) => stream.write("", flushed))),
);
process.exit(status);
