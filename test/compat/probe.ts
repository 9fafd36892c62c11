import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Project } from "../support/project.ts";
import { runPi, runPier } from "../support/command-line.ts";

export const PACKAGE = "@earendil-works/pi-coding-agent";

/**
 * Runs `body` as a command of an extension named `probe`, with `pi` and `ctx` in reach, and gives what it returns.
 * `top` goes before the factory.
 */
export async function probe(project: Project, top: string, body: string, run = runPier, args: string[] = []) {
  const file = join(project.home, "probe.ts");
  const result = join(project.home, "result.json");
  // pi does not end while a timer runs, and one of its examples leaves one.
  const end = run === runPi ? "process.exit();" : "";
  writeFileSync(
    file,
    `${top}
    import { writeFileSync as save } from "node:fs";
    export default function (pi) {
      const main = async (ctx) => { ${body} };
      pi.registerCommand("probe", { handler: async (_, ctx) => { save(${JSON.stringify(result)}, JSON.stringify([await main(ctx)])); ${end} } });
    }`,
  );
  writeFileSync(result, "");
  const { code, stderr } = await run(project, ["-e", file, ...args, "-p", "/probe"], { timeout: 140_000 });
  const text = project.read(result);
  if (!text || code === null) throw new Error(`The probe did not finish: ${stderr}`);
  return JSON.parse(text)[0];
}

/** The same probe under Pier and under pi. */
export async function probeBoth(project: Project, top: string, body: string) {
  return { pier: await probe(project, top, body), pi: await probe(project, top, body, runPi) };
}
