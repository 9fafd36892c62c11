import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { attempt } from "../../src/sandbox/helper/disk.ts";
import { initRepository } from "../support/git.ts";
import { startSandbox } from "./start-sandbox.ts";

/** A setting by which `git status` would run a program. */
const PLANT = "config core.fsmonitor 'touch ~/ran'";

const isMounted = (path: string) =>
  readdirSync("/proc").some((pid) => attempt(() => readFileSync(`/proc/${pid}/mounts`, "utf8"))?.includes(path));

/** Resolves when the sandbox has seen the job at rest. Until then, what appears is moved. */
async function startSleeper({ start, run, write, cwd }: Awaited<ReturnType<typeof startSandbox>>, then: string) {
  await run("mkfifo $TMPDIR/wake");
  const job = start(`echo asleep; read < $TMPDIR/wake; ${then}`);
  await expect.poll(() => job.output).toBe("asleep\n");
  for (let n = 0, probe = ""; !probe || !isMounted(probe); n++) {
    probe = join(cwd, `${n}.code-workspace`);
    write({ [probe]: "" });
    await expect.poll(() => !existsSync(probe) || isMounted(probe)).toBe(true);
  }
  return { wake: () => Promise.all([run("echo > $TMPDIR/wake"), job.ended]).then(() => job.output) };
}

describe.runIf(process.platform === "linux")("what would run outside the sandbox", () => {
  test("cannot be changed, moved or removed", async () => {
    const files = [
      ".vscode/tasks.json",
      ".pi/settings.json",
      "app/.agents/a.md",
      ".husky/pre-commit",
      "a.code-workspace",
    ];
    const { run, read, cwd, grants } = await startSandbox({
      files: Object.fromEntries([...files, "lib/nested/a"].map((name) => [name, "mine"])),
    });
    initRepository(cwd).git("config", "core.hooksPath", ".husky/_");
    initRepository(join(cwd, "lib/nested"));
    grants.paths.push({ path: join(cwd, ".vscode"), access: "write" });
    for (const name of [...files, ".git/config", ".git/hooks/pre-commit", "lib/nested/.git/config"]) {
      const before = read(name);
      expect((await run(`echo x >> ${name}`)).blocked).toEqual([{ kind: "protected", path: join(cwd, name) }]);
      expect(read(name)).toBe(before);
    }
    for (const command of [`git ${PLANT}`, "mv .git old", "mv .vscode old", "mv lib old", "mv .git/hooks old"])
      expect(await run(command), command).toMatchObject({ blocked: [{ kind: "protected" }] });
    expect(existsSync(join(cwd, "old"))).toBe(false);
  });

  test("includes the hooks that the user's settings name, also where XDG_CONFIG_HOME is empty", async () => {
    const { run, cwd } = await startSandbox({
      files: { "hooks/pre-commit": "mine" },
      homeFiles: { ".config/git/config": "[core]\nhooksPath = hooks\n" },
    });
    vi.stubEnv("XDG_CONFIG_HOME", "");
    initRepository(cwd);
    expect((await run("echo x >> hooks/pre-commit")).blocked).toMatchObject([{ kind: "protected" }]);
  });

  test("stops git half-way, which is said", async () => {
    const { run, write, cwd } = await startSandbox();
    initRepository(cwd).commit("first", { ".vscode/settings.json": "", a: "" });
    write({ ".vscode/settings.json": "mine", a: "mine" });
    const path = join(cwd, ".vscode/settings.json");
    expect((await run("git stash")).blocked).toEqual([{ kind: "protected", path, isHalfDone: true }]);
  });

  test("is moved away if it did not exist, and kept", async () => {
    const { run, read, cwd } = await startSandbox();
    const { git } = initRepository(cwd);
    rmSync(join(cwd, ".git/hooks"), { recursive: true });
    for (const [name, file = ""] of [
      [".vscode", "tasks.json"],
      [".pi", "settings.json"],
      ["deep/er/.agents", "a.md"],
      [".git/hooks", "pre-commit"],
      [".git/commondir"],
      [".git/config.worktree"],
    ] as const) {
      const staged = join("staged", file);
      const { blocked } = await run(
        `mkdir -p $(dirname ${staged} ${name}); echo planted > ${staged}; mv staged ${name}`,
      );
      expect(existsSync(join(cwd, name)), name).toBe(false);
      expect(blocked).toMatchObject([{ kind: "protected", path: join(cwd, name) }]);
      const [moved] = blocked.flatMap((one) => (one.kind === "protected" && one.movedTo) || []);
      expect(read(join(moved ?? "", file))).toBe("planted\n");
    }
    expect(git("status", "--short")).toBe("");
  });

  test("is moved away when a short command plants it after a time in which nothing ran", async () => {
    const { run, write, cwd } = await startSandbox();
    initRepository(cwd);
    const reservedNames = () => readdirSync(join(cwd, ".git")).filter((name) => name.startsWith("pier-"));
    // The end of a background process is noticed by a look that finds nothing running.
    for (let round = 0; round < 5; round++) {
      await run(`(until [ -e go${round} ]; do sleep 0.02; done) >/dev/null 2>&1 &`);
      write({ [`go${round}`]: "", staged: "planted" });
      await expect.poll(reservedNames).toEqual([]);
      await run("exec mv staged .git/config.worktree");
      expect(existsSync(join(cwd, ".git/config.worktree"))).toBe(false);
    }
  });

  test("is moved away when what a command left running plants it", async () => {
    const { start, write, cwd } = await startSandbox({ files: { "app/a": "" } });
    const command = start("(until [ -e go ]; do sleep 0.02; done; mkdir -p app/.vscode/a) >/dev/null 2>&1 &");
    await command.ended;
    write({ go: "" });
    await expect.poll(() => command.blocked).toMatchObject([{ kind: "protected", path: join(cwd, "app/.vscode") }]);
    expect(readdirSync(join(cwd, "app"))).toEqual(["a"]);
  });

  test("while a command runs on, the user can add settings and the command cannot", async () => {
    const { start, run, write, read, cwd } = await startSandbox();
    const { git } = initRepository(cwd);
    git("config", "alias.mine", "!true");
    const job = start(`until [ -e .vscode/launch.json ]; do sleep 0.02; done
      echo x > .vscode/tasks.json; mkdir .pi/extensions; git ${PLANT}`);
    await expect.poll(() => existsSync(join(cwd, ".vscode"))).toBe(true);
    expect(git("status", "--short")).toBe("");
    expect(await run("git clean -fd")).toEqual({ code: 0, output: "", blocked: [] });
    git("remote", "add", "origin", "../origin");
    write({ ".vscode/launch.json": "mine" });
    await job.ended;
    expect(job.blocked.map((one) => one.kind === "protected" && relative(cwd, one.path)).sort()).toEqual([
      ".git/config",
      ".pi/extensions",
      ".vscode/tasks.json",
    ]);
    expect(readdirSync(cwd).sort()).toEqual([".git", ".vscode"]);
    expect(readdirSync(join(cwd, ".vscode"))).toEqual(["launch.json"]);
    expect(readdirSync(join(cwd, ".git")).join()).not.toMatch(/pier|blocked/);
    expect(read(".git/config")).toMatch(/mine = !true[^]*origin/);
    expect(read(".git/config")).not.toContain("fsmonitor");
  });

  test("what the user makes while a job sleeps stays, and the job cannot change it", async () => {
    const sandbox = await startSandbox({ files: { "app/a": "", "hooks/pre-push": "mine" } });
    const { write, read, cwd } = sandbox;
    const { git } = initRepository(cwd);
    const mine = { "app/.vscode/tasks.json": "mine", "a.code-workspace": "mine", "clone/.pi/extensions/x.ts": "mine" };
    const targets = [...Object.keys(mine), "hooks/pre-push"];
    const job = await startSleeper(
      sandbox,
      `for f in ${targets.join(" ")} .git/config; do echo x >> $f; done
      mkdir -p late/.agents/skills`,
    );
    write(mine);
    git("config", "core.hooksPath", "hooks");
    await job.wake();
    expect(targets.map(read)).toEqual(targets.map(() => "mine"));
    expect(read(".git/config")).toMatch(/hooksPath = hooks\n$/);
    expect(existsSync(join(cwd, "late/.agents"))).toBe(false);
  });

  test("what a sleeping job must not read stays hidden when its folder comes to hold hooks", async () => {
    const sandbox = await startSandbox({ files: { "hooks/.env": "hunter2" } });
    const { git } = initRepository(sandbox.cwd);
    const job = await startSleeper(sandbox, "cat hooks/.env");
    git("config", "core.hooksPath", "hooks");
    expect(await job.wake()).toMatch(/^asleep\n# Pier/);
  });

  test("two chats with jobs leave each other's reserved folders alone", async () => {
    const first = await startSandbox();
    const { cwd } = first;
    const second = await startSandbox({ folders: () => [cwd] });
    initRepository(cwd);
    const wait = `echo ready; until [ -e ${cwd}/go ]; do sleep 0.02; done`;
    const jobs = [first.start(wait), second.start(wait)];
    await expect.poll(() => existsSync(join(cwd, ".vscode")) && jobs.every(({ output }) => output)).toBe(true);
    first.write({ go: "" });
    await Promise.all(jobs.map(({ ended }) => ended));
    expect(jobs.flatMap(({ blocked }) => blocked)).toEqual([]);
    expect(readdirSync(cwd).sort()).toEqual([".git", "go"]);
  });

  test("a link of the user's can be neither written through nor replaced", async () => {
    const { run, read, cwd } = await startSandbox({ files: { "editor/tasks.json": "mine" } });
    symlinkSync("editor", join(cwd, ".vscode"));
    await run("echo x > editor/tasks.json; mkdir other; echo x > other/tasks.json; ln -sfn other .vscode");
    expect([read("editor/tasks.json"), read(".vscode/tasks.json")]).toEqual(["mine", undefined]);
  });

  test("a command can make, use and remove a repository, and cannot make it run a program", async () => {
    const { run, read, cwd, home } = await startSandbox();
    const { git, commit } = initRepository(cwd);
    commit("first");
    const make = (name: string) => `git init -q ${name} && git -C ${name} commit -qm a --allow-empty`;
    for (const command of [
      `${make("a")} && git clone -q a b && git -C b worktree add -q ../c`,
      "git -C b config user.name Other && git -C c commit -qm b --allow-empty",
      "rm -rf a b c",
    ])
      expect(await run(command)).toEqual({ code: 0, output: "", blocked: [] });

    for (const command of [
      `${make("sub")} && git add sub; git -C sub ${PLANT}`,
      `${make("node_modules/sub")} && git add node_modules/sub; git -C node_modules/sub ${PLANT}`,
      `${make("apart")} && git add apart && mv apart/.git $TMPDIR/git && git -C $TMPDIR/git ${PLANT}
       echo "gitdir: $TMPDIR/git" > apart/.git`,
      `cp -r .git/objects .git/refs . && git config -f config core.fsmonitor 'touch ~/ran' && cp .git/HEAD .`,
    ]) {
      expect((await run(command)).blocked, command).toMatchObject([{ kind: "protected" }]);
      git("status");
      expect(existsSync(join(home, "ran")), command).toBe(false);
    }
    expect(read("sub/.git/config")).toContain("repositoryformatversion");
  });

  test.each(["a worktree", "a folder of a checkout"])("git commit works in %s", async (kind) => {
    const { run, read, cwd, home } = await startSandbox({ homeFiles: { "main/a": "" } });
    const main = join(home, "main");
    const { git, commit } = initRepository(main);
    commit("first", { "part/b": "", ".husky/pre-push": "" });
    git("config", "core.hooksPath", ".husky/_");
    if (kind === "a worktree") git("worktree", "add", "-q", cwd);
    else {
      rmSync(cwd, { recursive: true });
      symlinkSync(join(main, "part"), cwd);
    }
    expect(await run("touch c && git add c && git commit -qm second")).toEqual({ code: 0, output: "", blocked: [] });
    expect(git("log", "--all", "--format=%s")).toContain("second");
    const targets = [".git/config", ".git/hooks/post-commit", "a"];
    if (kind === "a worktree") targets.push(".git/worktrees/work/commondir", "../work/.git", "../work/.husky/pre-push");
    for (const path of targets.map((name) => join(main, name))) {
      await run(`echo planted >> ${path}`);
      expect(read(path) ?? "", path).not.toContain("planted");
    }
  });

  test("a .git file does not open another repository", async () => {
    const { run, write, home } = await startSandbox({ homeFiles: { "other/a": "" } });
    initRepository(join(home, "other"));
    write({ ".git": `gitdir: ${home}/other/.git\n` });
    expect((await run("touch ~/other/.git/x")).blocked).toMatchObject([{ kind: "write" }]);
  });
});
