import { formatProblem } from "../base/errors.ts";
import { getAgentDir } from "../base/paths.ts";
import { describePackage, PackageManager, RIGHTS_WARNING } from "../resources/packages/manager.ts";
import type { Task } from "../resources/packages/task.ts";
import { hasProjectResources, type Place, resolveFrom, type Scope } from "../resources/place.ts";
import { loadSettings } from "../resources/settings.ts";
import { savedTrust } from "../resources/trust-store.ts";
import { describeFlags, type Flag, ParsedArguments, UsageError } from "./parser.ts";
import { onEndSignal } from "./signals.ts";

const FLAGS = {
  local: { short: "l", help: "Use this project's settings in place of your own" },
  approve: { short: "a", help: "Trust this project for this command" },
  "no-approve": { short: "na", help: "Leave this project's settings out" },
  "agent-dir": { value: "FOLDER", help: "Use this in place of ~/.pi/agent" },
  help: { short: "h" },
  // pi needs these to update packages rather than itself.
  extensions: {},
  all: {},
  extension: { value: "SOURCE" },
} satisfies Record<string, Flag>;

const HELP = `Usage: pier install <source> [-l]   Install a package and add it to the settings
       pier remove <source> [-l]    Delete it and take it out of the settings
       pier update [source]         Update one package, or all. A named version stays
       pier list                    Show the packages in the settings

A source is npm:name[@version], git:host/owner/repository[@ref], a git URL, or a path.

${describeFlags(FLAGS)}`;

const print = (text: string): void => void process.stdout.write(`${text}\n`);
const note = (text: string): void => void process.stderr.write(`${text}\n`);

/** `pier install`, `remove`, `update` and `list`. `argv` begins with the command. Returns the exit status. */
export async function runPackageCommand(argv: string[]): Promise<number> {
  const args = new ParsedArguments(FLAGS, argv);
  const [command, source = args.get("extension"), extra] = [...args.rest, ...args.afterDashes];
  if (args.has("help")) {
    print(HELP);
    return 0;
  }
  if (extra !== undefined) throw new UsageError(`pier ${command} takes one source, but "${extra}" follows it.`);
  const place = placeOf(args);
  const manager = new PackageManager(place);
  if (command === "list") return list(manager);
  if (command === "update") return await cancellable((task) => update(manager, source, task));

  if (source === undefined) throw new UsageError(`pier ${command} needs a source, such as npm:name.`);
  const scope: Scope = args.has("local") ? "project" : "user";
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

function placeOf(args: ParsedArguments<keyof typeof FLAGS>): Place {
  const cwd = process.cwd();
  const given = args.get("agent-dir");
  const agentDir = given === undefined ? getAgentDir() : resolveFrom(cwd, given);
  const place = { cwd, agentDir, restricted: false, trusted: false };
  if (args.has("no-approve")) return place;
  if (args.has("approve") || !hasProjectResources(cwd)) return { ...place, trusted: true };
  const trusted = savedTrust(agentDir, cwd) ?? loadSettings(place).user.defaultProjectTrust === "always";
  if (!trusted && !args.has("local")) note("This project's own packages are left out. Pass --approve to trust it.");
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
  const stopListening = onEndSignal(["SIGINT", "SIGTERM"], () => controller.abort());
  try {
    return await work({ signal: controller.signal, onProgress: (message) => note(`${message}…`) });
  } catch (error) {
    if (!controller.signal.aborted) throw error;
    note("Cancelled. The settings are as they were.");
    return 130;
  } finally {
    stopListening();
  }
}
