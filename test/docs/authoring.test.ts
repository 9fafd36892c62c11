import { execFile } from "node:child_process";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { format, resolveConfig } from "prettier";
import { expect, test } from "vitest";
import { eventReference } from "../../scripts/event-reference.ts";
import { startChat } from "../../src/testing/index.ts";
import { samplesOf } from "../support/doc-samples.ts";
import { useFolder } from "../support/project.ts";

const [firstGuard = "", finalGuard = "", guardTest = ""] = samplesOf("tutorial");

test("the event reference is what the event table gives", async () => {
  const filepath = resolve("docs/events.md");
  const page = await format(eventReference(), { ...(await resolveConfig(filepath)), filepath });
  await expect(page).toMatchFileSnapshot(filepath);
});

test("the tutorial's first guard blocks the call", async () => {
  await using chat = await startChat({ extensions: [join(useFolder({ "guard.ts": firstGuard }), "guard.ts")] });
  expect((await chat.call("bash", { command: "npm publish --dry-run" })).outcome).toBe("blocked");
});

test("the README's guard blocks a force push, and no other", async () => {
  const [guard = ""] = samplesOf("../README");
  await using chat = await startChat({ extensions: [join(useFolder({ "guard.ts": guard }), "guard.ts")] });
  expect((await chat.call("bash", { command: "echo git push --force" })).outcome).toBe("blocked");
  expect((await chat.call("bash", { command: "echo git push" })).outcome).toBe("confined");
});

test("the tests of the tutorial and the kit's page pass as they are printed, against the built kit", async () => {
  const cwd = useFolder({
    ".pi/extensions/publish-guard.ts": finalGuard,
    "test/publish-guard.test.ts": guardTest,
    "test/kit.test.ts": samplesOf("testing")[0] ?? "",
    "node_modules/.keep": "",
  });
  symlinkSync(resolve("."), join(cwd, "node_modules/pier"), "junction");
  symlinkSync(resolve("node_modules/vitest"), join(cwd, "node_modules/vitest"), "junction");
  const vitest = [resolve("node_modules/vitest/vitest.mjs"), "run", "--reporter=json", "--testTimeout=60000"];
  const { stdout } = await promisify(execFile)(process.execPath, vitest, { cwd });
  expect(JSON.parse(stdout)).toMatchObject({ numPassedTests: 3, success: true });
});

test("the skill is found, and its links lead to files", async () => {
  await using chat = await startChat({ extensions: ["builtin:write-extension"] });
  await chat.send("Make me an extension.");
  const skill = resolve("extensions/write-extension/SKILL.md");
  expect(chat.model.requests[0]?.systemPrompt).toContain(skill);
  const links = [...readFileSync(skill, "utf8").matchAll(/\]\((.+?)\)/g)].map(([, link = ""]) => link);
  expect(links).toContain("../../docs/extensions.md");
  expect(links.filter((link) => !existsSync(resolve(dirname(skill), link)))).toEqual([]);
});
