import { chmodSync, existsSync, readlinkSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { denyRulesInFiles } from "../../src/approvals/deny-files.ts";
import { GrantStore } from "../../src/approvals/grants.ts";
import { copyFor } from "../../src/base/worktree-record.ts";
import { savedTrust, saveTrust } from "../../src/resources/trust-store.ts";
import { createWorktree, openWorktrees } from "../../src/worktrees/create.ts";
import { apply, discard, endRemains, keepBranch } from "../../src/worktrees/end.ts";
import { initRepository } from "../support/git.ts";
import { useFolder, writeFiles } from "../support/project.ts";
import { useHome, useWorktree } from "./repository.ts";

const LINES = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";
const FORCE = { withConflicts: true };

test("a worktree says what it lacks, and why there can be none", async () => {
  useHome();
  const cwd = useFolder({ ".gitignore": "node_modules\n", a: "" });
  await expect(createWorktree(cwd)).rejects.toThrow("needs a git repository");
  const { commit, stage } = initRepository(cwd);
  await expect(createWorktree(cwd)).rejects.toThrow("Make a first commit");
  commit("First");
  stage({ a: "changed" });
  writeFiles(cwd, { "node_modules/x/index.js": "" });
  expect((await createWorktree(cwd)).start).toMatch(/starts from main.*not in it: a\..*not copied: node_modules\/\./s);
  vi.stubEnv("PATH", "");
  await expect(createWorktree(cwd)).rejects.toThrow("git is not installed");
});

test("Apply brings every kind of change into a checkout that is dirty and has moved on", async () => {
  const files = { text: LINES, gone: "x", script: "x", picture: "\0a", "folder/only": "x", file: "x", staged: "x" };
  const { worktree, around, main, tree } = await useWorktree(files);
  tree.write({ text: LINES.replace("1", "tree"), "new/é \n.txt": "committed" });
  tree.git("add", "--all");
  tree.git("commit", "-m", "Second");
  for (const path of ["gone", "folder", "file"]) rmSync(tree.at(path), { recursive: true });
  tree.write({ picture: "\0b", folder: "a file now", "file/inner": "a folder now" });
  chmodSync(tree.at("script"), 0o755);
  symlinkSync("text", tree.at("link"));

  main.commit("Moved on", { text: LINES.replace("5", "committed") });
  main.write({ text: LINES.replace("5", "committed").replace("9", "dirty"), staged: "y", script: "mine" });
  main.git("add", "staged");
  chmodSync(main.at("text"), 0o600);
  await apply(worktree, around);

  expect(["text", "new/é \n.txt", "gone", "picture", "folder", "file/inner", "script"].map(main.read)).toEqual([
    "tree\n2\n3\n4\ncommitted\n6\n7\n8\ndirty\n",
    ...["committed", undefined, "\0b", "a file now", "a folder now", "mine"],
  ]);
  expect([statSync(main.at("script")).mode & 0o100, statSync(main.at("text")).mode & 0o777]).toEqual([0o100, 0o600]);
  expect(readlinkSync(main.at("link"))).toBe("text");
  expect(main.git("diff", "--cached", "--name-only")).toBe("staged\n");
  expect([existsSync(worktree.folder), main.git("branch"), openWorktrees()]).toEqual([false, "* main\n", []]);
});

test("a conflict changes nothing, and applied all the same it keeps both sides", async () => {
  const { worktree, around, main, tree } = await useWorktree({ text: LINES, picture: "\0", a: "a", b: "b", ok: "" });
  const outside = useFolder();
  tree.write({ text: LINES.replace("5", "tree"), picture: "\0tree", a: "tree", ok: "tree", "linked/file": "tree" });
  rmSync(tree.at("b"));
  main.write({ text: LINES.replace("5", "mine"), picture: "\0mine", b: "mine" });
  rmSync(main.at("a"));
  symlinkSync(outside, main.at("linked"));

  await expect(apply(worktree, around)).rejects.toMatchObject({ paths: ["a", "b", "linked/file", "picture", "text"] });
  expect([main.read("ok"), tree.read("ok")]).toEqual(["", "tree"]);

  expect(await apply(worktree, around, FORCE)).toContain("text: has conflict markers");
  const { branch } = worktree;
  expect(main.read("text")).toContain(`<<<<<<< yours\nmine\n=======\ntree\n>>>>>>> ${branch}\n`);
  const paths = ["picture", `picture~${branch}`, `a~${branch}`, "b", `linked~${branch}/file`, "linked/file"];
  expect(paths.map(main.read)).toEqual(["\0mine", "\0tree", "tree", "mine", "tree", undefined]);
});

test.for([1, 2, 3])("Apply loses no line of either side, with seed %i", async (seed) => {
  const pick = (count: number) => (seed = (seed * 48_271) % 2_147_483_647) % count;
  const names = Array.from({ length: 24 }, (_, index) => `f${index}`);
  const { worktree, around, main, tree } = await useWorktree(Object.fromEntries(names.map((name) => [name, LINES])));
  const written: string[] = [];
  for (const side of [main, tree])
    for (const name of names) {
      const word = `word-${written.length}-`;
      const move = [
        undefined,
        {},
        { [name]: LINES.replace(String(1 + pick(9)), word) },
        { [name]: `\0${word}` },
        { [`${name}/inner`]: word },
        { [`${name}.moved`]: LINES + word },
      ][pick(6)];
      if (!move) continue;
      rmSync(side.at(name));
      side.write(move);
      if (Object.keys(move).length > 0) written.push(word);
    }
  await apply(worktree, around, FORCE);
  const found = main.git("grep", "--untracked", "--text", "-h", "word-");
  expect(written.filter((word) => !found.includes(word))).toEqual([]);
});

test("line endings that git converts are no conflict", async () => {
  const crlf = (text: string) => text.replaceAll("\n", "\r\n");
  const { worktree, around, main, tree } = await useWorktree({ ".gitattributes": "a eol=crlf\n", a: crlf(LINES) });
  tree.write({ a: crlf(LINES.replace("1", "tree")) });
  main.write({ a: crlf(LINES.replace("9", "mine")) });
  await apply(worktree, around);
  expect(main.read("a")).toBe(crlf(LINES.replace("1", "tree").replace("9", "mine")));
});

test("unsaved text, a nested repository and a late write each keep the worktree", async () => {
  const { worktree, around, main, tree } = await useWorktree({ a: "a" });
  tree.write({ a: "tree" });
  for (const path of [main.at("a"), tree.at("other")])
    await expect(apply(worktree, { ...around, unsaved: async () => [path] })).rejects.toThrow(`revert ${path}`);
  tree.write({ "inner/file": "" });
  initRepository(tree.at("inner")).commit("First");
  await expect(apply(worktree, around)).rejects.toThrow("inner belong to another repository");
  expect(main.read("a")).toBe("a");

  rmSync(tree.at("inner"), { recursive: true });
  const leave = async () => tree.write({ b: "b" });
  await expect(apply(worktree, { ...around, leave })).rejects.toThrow(/so far were applied.*meanwhile/);
  await apply(worktree, around);
  expect(["a", "b"].map(main.read)).toEqual(["tree", "b"]);
});

test("changes that git was told not to look at are applied too", async () => {
  const { worktree, around, main, tree } = await useWorktree({ a: "a", b: "b", sparse: "sparse" });
  tree.git("update-index", "--assume-unchanged", "a");
  tree.git("update-index", "--skip-worktree", "b", "sparse");
  tree.write({ a: "tree", b: "tree" });
  rmSync(tree.at("sparse"));
  await apply(worktree, around);
  expect(["a", "b", "sparse"].map(main.read)).toEqual(["tree", "tree", "sparse"]);
});

test("files in an empty submodule or a repository without a commit stop Apply, and Discard names them", async () => {
  const { worktree: first, around, asked, main } = await useWorktree({ a: "a" });
  main.git("update-index", "--add", "--cacheinfo", `160000,${first.base},library`);
  main.git("commit", "-m", "Add a submodule");
  const { worktree } = await createWorktree(first.project);
  writeFiles(worktree.folder, { "library/file": "", "fresh/file": "" });
  initRepository(join(worktree.folder, "fresh"));
  await expect(apply(worktree, around)).rejects.toThrow("fresh, library belong to another repository");
  await discard(worktree, around);
  expect(asked.join()).toContain("will be lost: fresh, library.");
});

test("what comes while a question is open is not lost", async () => {
  const { worktree, around, tree } = await useWorktree({ a: "a", ".gitignore": "*.log" });
  tree.write({ a: "tree", "run.log": "" });
  const meanwhile = (change: () => unknown) => ({ ...around, confirm: async () => void change() });
  const committing = meanwhile(() => tree.git("commit", "-am", "By hand"));
  await expect(keepBranch(worktree, committing, "Kept")).rejects.toThrow("meanwhile");
  expect(tree.git("log", "-1", "--format=%s")).toBe("By hand\n");
  const writing = meanwhile(() => tree.write({ "new.log": "" }));
  await expect(discard(worktree, writing)).rejects.toThrow("meanwhile");
});

test("a file of the checkout stands for the worktree's copy, if there is one", async () => {
  const { worktree, main, tree } = await useWorktree({ a: "a" });
  main.write({ uncommitted: "" });
  const copies = [main.at("a"), main.at("uncommitted"), tree.at("a")].map((path) => copyFor(worktree.cwd, path));
  expect(copies).toEqual([tree.at("a"), main.at("uncommitted"), tree.at("a")]);
});

test("Keep the Branch commits the rest, given an identity, though the branch was removed", async () => {
  const { worktree, around, main, tree } = await useWorktree({ a: "a" });
  tree.write({ b: "tree" });
  main.git("config", "user.useConfigOnly", "true");
  main.git("update-ref", "-d", `refs/heads/${worktree.branch}`);
  await expect(keepBranch(worktree, around, "Add b")).rejects.toThrow("Set user.name and user.email");
  main.git("config", "user.name", "Test");
  main.git("config", "user.email", "test@example.test");
  await keepBranch(worktree, around, "Add b");
  expect(main.git("log", "--format=%s", "--name-only", `main..${worktree.branch}`)).toBe("Add b\n\nb\n");
  expect([main.read("b"), existsSync(worktree.folder)]).toEqual([undefined, false]);
});

test("Discard says what goes, and a no keeps it", async () => {
  const { worktree, around, asked, main, tree } = await useWorktree({ a: "a", ".gitignore": "*.log" });
  tree.write({ a: "tree", "run.log": "" });
  tree.git("commit", "-am", "Second");
  await expect(discard(worktree, { ...around, confirm: () => Promise.reject(new Error("No")) })).rejects.toThrow("No");
  expect(tree.read("a")).toBe("tree");
  await discard(worktree, around);
  expect(asked.join()).toMatch(/will be lost: a\..*its commit.*run\.log/s);
  expect([main.read("a"), existsSync(worktree.folder), main.git("branch")]).toEqual(["a", false, "* main\n"]);
});

test("with its folder removed the commits are applied, and with the branch gone too it can be discarded", async () => {
  const { worktree, around, main, tree } = await useWorktree({ a: "a" });
  tree.write({ a: "tree" });
  tree.git("commit", "-am", "Second");
  rmSync(worktree.folder, { recursive: true });
  await apply(worktree, around);
  expect([main.read("a"), main.git("branch")]).toEqual(["tree", "* main\n"]);

  const { worktree: second } = await createWorktree(worktree.project);
  main.git("worktree", "remove", second.folder);
  main.git("branch", "-D", second.branch);
  await expect(apply(second, around)).rejects.toThrow("have both been removed");
  await endRemains(second, around);
  expect(openWorktrees()).toEqual([]);
});

test("a subfolder's worktree has the trust, grants and uncommitted deny rules of that subfolder", async () => {
  const { worktree, main, tree } = await useWorktree({ "app/a": "" }, "app");
  const { cwd, project } = worktree;
  expect(cwd).toBe(tree.at("app"));
  const agentDir = useFolder();
  await saveTrust(agentDir, project, false);
  await saveTrust(agentDir, join(worktree.folder, ".."), true);
  expect(savedTrust(agentDir, cwd)).toBe(false);

  const grants = new GrantStore(join(agentDir, "grants.json"));
  await grants.add(cwd, ["npm test"]);
  expect([grants.rulesFor(project), grants.rulesFor(cwd)]).toEqual([["npm test"], ["npm test"]]);

  main.write({ "app/.pi/settings.json": JSON.stringify({ approvals: { deny: ["read:keys/**"] } }) });
  const rules = denyRulesInFiles({ workspace: [cwd], agentDir });
  expect(rules).toEqual(expect.arrayContaining(["read:keys/**", `read:${project}/keys/**`]));
});
