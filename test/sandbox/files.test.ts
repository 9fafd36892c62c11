import { chmodSync, existsSync, readdirSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { unreadablePatterns } from "../../src/approvals/denials.ts";
import { initRepository } from "../support/git.ts";
import { startSandbox } from "./start-sandbox.ts";

const SECRET = "hunter2";

describe.runIf(process.platform === "linux")("files in the sandbox", () => {
  test("a command writes to the workspace and its temporary folder, and hears of any other write", async () => {
    const { run, read, home, sandbox } = await startSandbox({ homeFiles: { "notes.txt": "mine" } });
    expect(await run("echo a > a.txt && echo b > $TMPDIR/b && cat ~/notes.txt")).toEqual({
      code: 0,
      output: "mine",
      blocked: [],
    });
    expect([read("a.txt"), read(join(sandbox.tempFolder, "b"))]).toEqual(["a\n", "b\n"]);

    const path = join(home, "notes.txt");
    for (const command of [
      "echo x > ../notes.txt",
      "rm ~/notes.txt",
      "cp a.txt ~/notes.txt",
      "ln -s ~/notes.txt link; echo x > link",
      `node -e 'fs.writeFileSync("${path}", "x")'`,
    ])
      expect(await run(command), command).toMatchObject({ code: 1, blocked: [{ kind: "write", path }] });
    expect(read(path)).toBe("mine");
    expect((await run("cat missing.txt ~/missing.txt")).blocked).toEqual([]);

    await sandbox.close();
    expect(existsSync(sandbox.tempFolder)).toBe(false);
  });

  test("secrets cannot be read, and skills can", async () => {
    const inHome = [".ssh/id_ed25519", ".aws/config", ".netrc", ".config/gh/hosts.yml", ".cargo/credentials.toml"];
    const ofPier = [".pi/agent/auth.json", ".pi/agent/sessions/chat.jsonl"];
    const inWorkspace = [".env", "a/b/c/d/.env.local", "certs/server.key", "my app/secrets.yaml"];
    const filled = (names: string[]) => Object.fromEntries(names.map((name) => [name, `KEY=${SECRET}\n`]));
    const { run, home, cwd } = await startSandbox({
      homeFiles: { ...filled([...inHome, ...ofPier, "other/.env"]), ".pi/agent/skills/a/run.sh": "echo skill" },
      files: { ...filled(inWorkspace), ".env.example": "KEY=\n", ".venv/lib/site-packages/cacert.pem": "roots\n" },
    });
    const paths = [...[...inHome, ...ofPier, "other/.env"].map((name) => join(home, name))];
    for (const path of [...paths, ...inWorkspace.map((name) => join(cwd, name))]) {
      const { output, blocked } = await run(`cat '${path}'`);
      expect(output).not.toContain(SECRET);
      expect(blocked).toEqual([{ kind: "read", path }]);
    }
    const roundabout =
      "grep -r KEY= . ~/.[a-z]*; ln .env copy; mv a moved; cat copy moved/b/c/d/.e* /proc/*/root/$PWD/.env $TMPDIR/../*/view/$PWD/.env";
    expect((await run(roundabout)).output).not.toContain(SECRET);
    expect((await run("sh ~/.pi/agent/skills/a/run.sh; cat .env.example .venv/lib/*/*")).output).toBe(
      "skill\nKEY=\nroots\n",
    );
  });

  test("a secret that appears later is hidden, in a new, a replaced or a locked folder too", async () => {
    const { run, write, cwd } = await startSandbox({ files: { "app/index.js": "" } });
    await run("true");
    renameSync(join(cwd, "app"), join(cwd, "old"));
    write({ "app/.env": SECRET, "old/.env": SECRET, "new/deep/id_rsa": SECRET });
    chmodSync(join(cwd, "new"), 0);
    const { output, blocked } = await run("chmod 700 new; cat */.e* new/deep/*");
    expect(output).not.toContain(SECRET);
    expect(blocked).toHaveLength(3);
  });

  test("what deny rules name is hidden", async () => {
    let patterns: string[] = [];
    const { run, cwd } = await startSandbox({
      files: { "data/users.csv": SECRET, "private/a/b.txt": SECRET, "src/a/b.ts": "code" },
      homeFiles: { "diary (old)/today.txt": SECRET },
      hiddenPatterns: () => patterns,
    });
    const command = "cat data/* private/a/* ~/diary*/* src/a/*";
    expect((await run(command)).output).toBe(`${SECRET.repeat(3)}code`);
    for (const rules of [
      ["read:*.csv", "read:private", "read:~/diary (old)/**"],
      ["read:!src", "read:~/diary (old)"],
    ]) {
      patterns = unreadablePatterns(rules, [cwd]);
      const { output } = await run(command);
      expect(output).not.toContain(SECRET);
      expect(output).toContain("code");
    }
  });

  test("keys are not in the environment of any process that a command can see", async () => {
    const models = JSON.stringify({ providers: { mine: { apiKey: "$MY_LLM" } } });
    const { run } = await startSandbox({ homeFiles: { ".pi/agent/models.json": models } });
    const names = ["OPENAI_API_KEY", "HF_TOKEN", "AWS_SECRET_ACCESS_KEY", "AWS_BEARER_TOKEN_BEDROCK", "MY_LLM"];
    const env = { ...Object.fromEntries(names.map((name) => [name, SECRET])), NODE_ENV: "kept" };
    const { output } = await run("env; cat /proc/*/environ /proc/*/cmdline", { env });
    expect(output).toContain("NODE_ENV=kept");
    expect(output).not.toContain(SECRET);
  });

  test("an .npmrc keeps its settings and loses its credentials", async () => {
    const { run } = await startSandbox({
      files: {
        ".npmrc": `save-exact=true\r\n//r.test/:_authToken=${SECRET}\r\n@a:registry=http://u:${SECRET}@r.test\r\n`,
      },
    });
    const { output } = await run("cat .npmrc");
    expect(output).toContain("save-exact=true");
    expect(output).not.toContain(SECRET);
  });

  test("git neither sees nor commits a stand-in", async () => {
    const { run, cwd, write } = await startSandbox({ homeFiles: { ".config/git/ignore": "*.log\n" } });
    const { git, commit } = initRepository(cwd);
    commit("first", { "test/my key.pem": SECRET, "a.txt": "" });
    write({ ".env": SECRET, "debug.log": "" });
    expect(await run("git status --short")).toEqual({ code: 0, output: "", blocked: [] });
    const committed = await run("echo b > a.txt; git stash -qu; git stash pop -q; git add -A && git commit -qm second");
    expect(committed).toEqual({ code: 0, output: "", blocked: [] });
    expect(git("show", "--name-only", "--format=")).toBe("a.txt\n");
    expect(git("status", "--short")).toBe("?? .env\n");
    expect(readdirSync(cwd).sort()).toEqual([".env", ".git", "a.txt", "debug.log", "test"]);
  });

  test("nor does a repository that the command itself makes", async () => {
    const { run } = await startSandbox({ files: { ".env": SECRET, "a.txt": "" } });
    expect((await run("git init -q && git add -A && git ls-files")).output).toBe("a.txt\n");
  });

  test("a grant holds from the next command, for what it names, until it is taken back", async () => {
    const { run, read, grants, cwd, home } = await startSandbox({
      files: { ".env": "one", ".env.local": SECRET },
      homeFiles: { ".ssh/known_hosts": "two", ".ssh/id_rsa": SECRET, "shared/.env": SECRET },
    });
    const command = "cat .env ~/.ssh/known_hosts; cat .env.local ~/.ssh/id_rsa ~/shared/.e*";
    expect((await run(command)).output).not.toMatch(/one|two/);
    grants.paths.push(
      ...[join(cwd, ".env"), join(home, ".ssh/known_hosts"), home].map((path) => ({ path, access: "read" as const })),
      ...["shared", "new.txt"].map((name) => ({ path: join(home, name), access: "write" as const })),
    );
    const { output } = await run(`${command}; echo x | tee ~/shared/a ~/new.txt .env`);
    expect(output).toMatch(/^onetwo/);
    expect(output).not.toContain(SECRET);
    expect([read("../shared/a"), read("../new.txt"), read(".env")]).toEqual(["x\n", "x\n", "one"]);

    grants.paths = [];
    expect((await run("cat .env", { paths: [{ path: join(cwd, ".env"), access: "read" }] })).output).toBe("one");
    expect((await run(command)).output).not.toMatch(/one|two/);
  });

  test("a grant for writing lets a secret be replaced and removed, and reaches a cache itself", async () => {
    const { run, read, grants, cwd, home } = await startSandbox({
      files: { ".env": "a", "certs/test.key": "" },
      homeFiles: { ".cargo/bin/old": "" },
    });
    for (const path of [join(cwd, ".env"), join(cwd, "certs/test.key"), join(home, ".cargo")])
      grants.paths.push({ path, access: "write" });
    const command = "sed -i s/a/b/ .env && rm -r certs && touch ~/.cargo/bin/new";
    expect(await run(command)).toEqual({ code: 0, output: "", blocked: [] });
    expect([".env", "certs/test.key", "../.cargo/bin/new"].map(read)).toEqual(["b", undefined, ""]);
  });

  test("a link does not lead a grant elsewhere", async () => {
    const { run, grants, cwd, home } = await startSandbox({ homeFiles: { ".ssh/id_rsa": SECRET } });
    symlinkSync(join(home, ".ssh/id_rsa"), join(cwd, ".env"));
    grants.paths.push({ path: join(cwd, ".env"), access: "write" });
    expect((await run("cat .env")).output).not.toContain(SECRET);
  });
});
