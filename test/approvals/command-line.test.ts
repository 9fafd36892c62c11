import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { runPier } from "../support/command-line.ts";
import { type Project, useProject } from "../support/project.ts";

/** What the model is told of each command. */
async function run(project: Project, flags: string[], ...commands: string[]) {
  project.model.reply(
    commands.map((command): [string, unknown] => ["bash", { command }]),
    "Done.",
  );
  await runPier(project, [...flags, "-p", "go"]);
  const messages = project.model.requests.at(-1)!.body.messages as { role: string; content: string }[];
  return messages.filter(({ role }) => role === "tool").map(({ content }) => content);
}

test("commands that only read run, and git waits for --approve, even with nothing to load", async () => {
  const project = await useProject({ files: { "a.txt": "one", ".env": "KEY=1" } });
  execFileSync("git", ["init", "-q"], { cwd: project.cwd });
  expect(await run(project, [], "cat a.txt", "cat .env", "git status -s")).toEqual([
    "one",
    expect.stringContaining("may hold secrets"),
    expect.stringMatching(/not trusted.*--approve or --allow "safe:git status"/),
  ]);
  expect(await run(project, ["--approve"], "git status -s")).toEqual([expect.stringContaining("?? a.txt")]);
});

test("--deny and an untrusted project's rules hold under --auto-approve, also once their file is gone", async () => {
  const files = {
    "yarn.lock": "kept",
    ".env": "KEY=1",
    ".pi/settings.json": '{ "approvals": { "deny": ["edit:*.lock"] } }',
  };
  const project = await useProject({ files });
  const commands = ["rm .pi/settings.json", "echo x > yarn.lock", "F=yarn; rm $F.l*", "cat .env; echo $HOME"];
  expect((await run(project, ["--auto-approve", "--deny", "read:.env"], ...commands)).slice(1)).toEqual([
    expect.stringContaining("“edit:*.lock” denies"),
    expect.stringContaining("cannot tell"),
    expect.stringContaining("“read:.env” denies"),
  ]);
  expect([project.read(".pi/settings.json"), project.read("yarn.lock")]).toEqual([undefined, "kept"]);
});

test("a rule that cannot be read stops the run before it begins", async () => {
  const project = await useProject();
  const flagged = await runPier(project, ["--deny", "write:a", "-p", "go"]);
  expect(flagged.stderr).toContain("--deny: the rule “write:a” is neither");
  project.write({ ".vscode/settings.json": '{ "pier.approvals.deny": ["git push" }' });
  const shipped = await runPier(project, ["--auto-approve", "-p", "go"]);
  expect(shipped.stderr).toMatch(/Deny rules cannot be read.*settings\.json:1/);
  expect([flagged.code, shipped.code, project.model.requests.length]).toEqual([2, 1, 0]);
});

test("the grep tool leaves out what may not be read", async () => {
  const files = {
    "a.txt": "word",
    "private/b.txt": "word",
    "deep/c.sql": "word",
    "app/[id]/d.txt": "word",
    "e.md": "word",
  };
  const project = await useProject({ files, replies: [[["grep", { pattern: "word" }]], "Done."] });
  const rules = ["read:private", "read:*.sql", "read:app/[id]", "read:!**/*.{txt,sql}"].flatMap((rule) => [
    "--deny",
    rule,
  ]);
  await runPier(project, [...rules, "--tools", "grep", "-p", "go"]);
  expect(project.model.requests[1]!.body.messages.at(-1)!.content).toBe("a.txt:1: word");
});
