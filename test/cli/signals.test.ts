import { once } from "node:events";
import { expect, test } from "vitest";
import { PIER, start } from "../support/command-line.ts";
import { useProject } from "../support/project.ts";

async function startWorking(extension: string) {
  const project = await useProject({
    agentFiles: {
      "extensions/test.js": `import { execSync } from "node:child_process"; export default (pi) => { ${extension} };`,
    },
    replies: [[["bash", { command: "touch started; sleep 600" }]]],
  });
  const started = start(project, [...PIER, "--auto-approve", "--summary", "summary.json", "go"]);
  await expect.poll(() => project.read("started")).toBe("");
  return { project, ...started };
}

test.for([
  ["SIGINT", 130],
  ["SIGTERM", 143],
] as const)("a %s that arrives twice, as under npm, still saves the chat and the summary", async ([signal, code]) => {
  // The second one is sent while Pier handles the first.
  const echo = `() => execSync("kill -s ${signal.slice(3)} " + process.pid)`;
  const { project, child, finished } = await startWorking(
    `pi.on("tool_call", (_, ctx) => ctx.signal.addEventListener("abort", ${echo}));`,
  );
  child.kill(signal);
  expect(await finished).toMatchObject({ code, stderr: "" });
  const { outcome, sessionFile } = JSON.parse(project.read("summary.json")!);
  expect(outcome).toBe("signal");
  expect(project.read(sessionFile)).toContain("The command was stopped.");
});

test("a later Ctrl+C kills a run that is slow to end", async () => {
  const { child, finished } = await startWorking(
    `pi.on("session_shutdown", () => new Promise(() => console.log("ending")));`,
  );
  child.kill("SIGINT");
  await once(child.stderr, "readable");
  await expect.poll(() => (child.kill("SIGINT"), child.signalCode)).toBe("SIGINT");
  await finished;
});
