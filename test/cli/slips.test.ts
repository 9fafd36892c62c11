import { once } from "node:events";
import { expect, test } from "vitest";
import { PIER, runPier, start } from "../support/command-line.ts";
import { createProject, useProject } from "../support/project.ts";

test("what an extension leaves uncaught is reported under its name, and the run goes on", async () => {
  const slips = {
    "no-stack": `import("node:fs/promises").then(({ readFile }) => readFile("nope.json"))`,
    "no-error": `Promise.reject(Object.create(null))`,
    timer: `setTimeout(() => { throw "text"; })`,
    interval: `setInterval(() => { throw new Error("again"); }, 1)`,
    microtask: `queueMicrotask(() => { throw new Error("soon"); })`,
    listener: `(globalThis.bell = new EventTarget()).addEventListener("ring", async () => { throw new Error("rung"); })`,
  };
  const agentFiles = Object.fromEntries(
    Object.entries({ ...slips, ringer: `bell.dispatchEvent(new Event("ring"))` }).map(([name, code]) => [
      `extensions/${name}.js`,
      `export default (pi) => pi.on("agent_start", () => { ${code}; });`,
    ]),
  );
  const project = await useProject({ agentFiles, replies: [[["bash", { command: "true" }]], "done"] });
  const { code, stdout, stderr } = await runPier(project, ["--auto-approve", "go"]);
  expect([code, stdout]).toEqual([0, "done\n"]);
  const blamed = [...stderr.matchAll(/Extension (\S+) failed in the background/g)].map(([, name]) => name);
  expect(blamed.sort()).toEqual(Object.keys(slips).sort());
});

// Side by side, as each waits ten seconds.
test.concurrent.for([
  ["input", `on("input", never)`],
  ["/go", `registerCommand("go", { handler: never })`],
])(
  "a handler of %s that keeps the run waiting is named",
  async ([activity, registration], { expect, onTestFinished }) => {
    const stuck = `const never = () => new Promise(() => {}); export default (pi) => pi.${registration};`;
    const project = await createProject({ agentFiles: { "extensions/stuck.js": stuck } });
    onTestFinished(project.dispose);
    const { child, finished } = start(project, [...PIER, "/go"]);
    await once(child.stderr, "readable");
    child.kill("SIGINT");
    expect(await finished).toMatchObject({
      code: 130,
      stderr: expect.stringContaining(`Waiting for the extension stuck, in ${activity}.`),
    });
  },
);

test("JSON mode prints every event, whatever a handler has put into it", async () => {
  const slip = `export default (pi) => pi.on("message_end", ({ message }) => { message.extra = [1n, message]; });`;
  const project = await useProject({ agentFiles: { "extensions/slip.js": slip }, replies: ["done"] });
  const { code, stdout, stderr } = await runPier(project, ["--mode", "json", "go"]);
  expect([code, stderr]).toEqual([0, ""]);
  expect(stdout).toContain('"extra":["1","[circular]"]');
});

test("settings that do not parse end the run before any request, unless no extension is wanted", async () => {
  const project = await useProject({ agentFiles: { "settings.json": "{ nope" }, replies: ["done"] });
  const stderr = expect.stringContaining("not valid JSON");
  const args = ["--model", "scripted/main", "go"];
  expect(await runPier(project, args)).toEqual({ code: 1, stdout: "", stderr });
  expect(project.model.requests).toEqual([]);
  expect(await runPier(project, ["--no-extensions", ...args])).toEqual({ code: 0, stdout: "done\n", stderr });
});
