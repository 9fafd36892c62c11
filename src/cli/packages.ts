import { parseArgs } from "node:util";
import { errorMessage, formatProblem } from "../base/errors.ts";
import { getAgentDir } from "../base/paths.ts";
import { describePackage, PackageManager, RIGHTS_WARNING } from "../resources/packages/manager.ts";
import type { Task } from "../resources/packages/task.ts";
import { hasProjectResources, type Place, resolveFrom, type Scope } from "../resources/place.ts";
import { loadSettings } from "../resources/settings.ts";
import { savedTrust } from "../resources/trust-store.ts";
import { UsageError } from "./arguments.ts";

const HELP = `Usage: pier install <source> [-l]   Install a package and add it to the settings
       pier remove <source> [-l]    Delete it and take it out of the settings
       pier update [source]         Update one package, or all. A named version stays
       pier list                    Show the packages in the settings

A source is npm:name[@version], git:host/owner/repository[@ref], a git URL, or a path.

  -l, --local         Use this project's settings in place of your own
  -a, --approve       Trust this project for this command
  -na, --no-approve   Leave this project's settings out
  --agent-dir FOLDER  Use this in place of ~/.pi/agent`;

const OPTIONS = {
  local: { type: "boolean", short: "l" },
  approve: { type: "boolean", short: "a" },
  "no-approve": { type: "boolean" },
  "agent-dir": { type: "string" },
  help: { type: "boolean", short: "h" },
  // pi needs these to update packages rather than itself.
  extensions: { type: "boolean" },
  all: { type: "boolean" },
  extension: { type: "string" },
} as const;

type Parsed = ReturnType<typeof parseArgs<{ options: typeof OPTIONS; allowPositionals: true }>>;

const print = (text: string): void => void process.stdout.write(`${text}\n`);
const note = (text: string): void => void process.stderr.write(`${text}\n`);

/** `pier install`, `remove`, `update` and `list`. `args` begins with the command. Returns the exit status. */
export async function runPackageCommand(args: string[]): Promise<number> {
  const { values, positionals } = parse(args);
  const [command, source = values.extension, extra] = positionals;
  if (values.help) {
    print(HELP);
    return 0;
  }
  if (extra !== undefined) throw new UsageError(`pier ${command} takes one source, but "${extra}" follows it.`);
  const place = placeOf(values);
  const manager = new PackageManager(place);
  if (command === "list") return list(manager);
  if (command === "update") return await cancellable((task) => update(manager, source, task));

  if (source === undefined) throw new UsageError(`pier ${command} needs a source, such as npm:name.`);
  const scope: Scope = values.local ? "project" : "user";
  if (scope === "project" && !place.trusted)
    throw new Error("This project is not trusted. Pass --approve to change its settings.");
  return await cancellable(async (task) => {
    if (command === "install") {
      note(RIGHTS_WARNING);
      print(await manager.install(source, scope, task));
    } else {
      for (const found of manager.find(source, scope)) await manager.remove(found, task);
      print(`Removed ${source}.`);
    }
    return 0;
  });
}

function parse(args: string[]): Parsed {
  try {
    const words = args.map((word) => (word === "-na" ? "--no-approve" : word));
    return parseArgs({ args: words, options: OPTIONS, allowPositionals: true });
  } catch (error) {
    throw new UsageError(errorMessage(error));
  }
}

function placeOf(values: Parsed["values"]): Place {
  const cwd = process.cwd();
  const agentDir = values["agent-dir"] === undefined ? getAgentDir() : resolveFrom(cwd, values["agent-dir"]);
  const place = { cwd, agentDir, restricted: false, trusted: false };
  if (values["no-approve"]) return place;
  if (values.approve || !hasProjectResources(cwd)) return { ...place, trusted: true };
  const trusted = savedTrust(agentDir, cwd) ?? loadSettings(place).user.defaultProjectTrust === "always";
  if (!trusted && !values.local) note("This project's own packages are left out. Pass --approve to trust it.");
  return { ...place, trusted };
}

function list(manager: PackageManager): number {
  const { packages, problems } = manager.list();
  for (const problem of problems) note(formatProblem(problem));
  if (packages.length === 0) print("No packages are installed.");
  for (const one of packages) print(`${one.entry.source} (${one.scope})\n  ${describePackage(one)}\n  ${one.root}`);
  return problems.some(({ severity }) => severity === "error") ? 1 : 0;
}

async function update(manager: PackageManager, source: string | undefined, task: Task): Promise<number> {
  const { packages, problems } =
    source === undefined ? manager.list() : { packages: manager.find(source), problems: [] };
  const results = await manager.update(packages, task);
  const errors = problems.filter(({ severity }) => severity === "error");
  for (const problem of errors) note(formatProblem(problem));
  if (results.length === 0) print("There is nothing to update.");
  for (const { summary, outcome } of results) (outcome === "failed" ? note : print)(summary);
  return errors.length > 0 || results.some(({ outcome }) => outcome === "failed") ? 1 : 0;
}

/** Ctrl+C ends npm or git and lets the work clean up after itself. */
async function cancellable(work: (task: Task) => Promise<number>): Promise<number> {
  const controller = new AbortController();
  const cancel = (): void => controller.abort();
  process.once("SIGINT", cancel).once("SIGTERM", cancel);
  try {
    return await work({ signal: controller.signal, onProgress: (message) => note(`${message}…`) });
  } catch (error) {
    if (!controller.signal.aborted) throw error;
    note("Cancelled. The settings are as they were.");
    return 130;
  } finally {
    process.off("SIGINT", cancel).off("SIGTERM", cancel);
  }
}
