import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import picomatch from "picomatch";
import { describe, expect, test } from "vitest";
import { deniesReading, unreadablePatterns } from "../../src/approvals/denials.ts";
import { denyRulesInFiles } from "../../src/approvals/deny-files.ts";
import { coversTool } from "../../src/approvals/rules.ts";
import { useFolder } from "../support/project.ts";
import { rows, useClassifier } from "./classify.ts";

const table = (verdict: string, text: string) => rows(text).map((command) => [command, verdict] as const);

describe("deny rules on paths", () => {
  const deny = ["edit:*.lock", "read:.env", "edit:test", "edit:db/schema.sql"];
  const files = { "yarn.lock": "", "web/yarn.lock": "", "db/schema.sql": "" };

  test.for([
    ...table(
      "deny",
      String.raw`
      echo x > yarn.lock
      echo x >> web/yarn.lock
      ls 2> yarn.lock
      > yarn.lock
      { echo x; } >| yarn.lock
      exec 3<> yarn.lock
      CI=1 rm yarn.lock
      A=$B rm yarn.lock
      cat .env; echo $HOME
      cat < .env | wc -c > out
      echo $(cat .env)
      diff <(cat .env) README.md
      if true; then rm ya*; fi
      for i in 1; do cat .e?v; done
      (cd db && echo x > schema.sql)
      git -C db checkout schema.sql
      sudo -u me rm yarn.lock
      env A=1 timeout 5 cat .env
      bash -c 'echo x>yarn.lock'
      sh -c "cd web; rm yarn.lock"
      eval 'cat .env'
      source .env
      cat "$PWD/.env"
      rm yarn.{lock,bak}
      echo x | tee yarn.lock
      sed -i s/a/b/ yarn.lock
      sort -o yarn.lock README.md
      dd of=yarn.lock
      cp /tmp/schema.sql db
      node --env-file=.env app.js`,
    ),
    ...table(
      "ask",
      String.raw`
      F=yarn.lock; rm $F
      cat "$(echo .en)v"
      echo x > $OUT
      rm {yarn,a}.{lock,bak}
      cat $'\x2e'e$'\x6e'$V
      for f in *; do rm $f; done
      cd $DIR && touch schema.sql
      ls | xargs rm
      echo 'rm yarn.lock' | sh
      echo 'rm yarn.lock' | sudo sh
      rm -rf web
      mv db old
      find . -name '*.lock' -delete
      grep -r KEY .
      tar czf /tmp/all.tgz .
      git checkout -- .
      node -e 'fs.rmSync("yarn.lock")'
      python3 -c 'print(open(".env").read())'
      python3 <<< 'open(".env")'
      uv run python -c 'open(".env")'
      uv run python - <<< 'open(".env")'
      deno eval 'Deno.readTextFile(".env")'
      sqlite3 app.db '.read .env'
      fd -H -x cat
      git reset --hard
      git clean -fd
      git -C web checkout -- .
      ENV_FILE=.env npm start`,
    ),
    ...table(
      "allow",
      `
      cat yarn.lock; echo $HOME > out
      bash -c 'wc -l yarn.lock'
      timeout 5 cat yarn.lock
      find . -name '*.lock'
      command -v bash
      CI=1 npm test 2>&1 | tail
      echo .env >> .gitignore
      git commit -m "Update yarn.lock at $(date)"
      grep -r KEY src
      find . -name '*.tmp' -delete
      git add yarn.lock
      mkdir -p src/{a,b}
      rm -rf src
      cp README.md .
      node -e 'console.log(process.env.A)'
      sleep $N; exit $?`,
    ),
  ])("%s gets %s", async ([command, expected]) => {
    const classify = useClassifier(files);
    for (const mode of ["auto", "sandboxed"] as const)
      expect(await classify(command, { mode, deny })).toMatchObject({ decision: expected });
  });

  test("hold against commands that only read, and for the name of a link", async () => {
    const classify = useClassifier();
    symlinkSync("README.md", join(classify.cwd, "notes"));
    const decide = async (command: string) => (await classify(command, { deny: ["read:docs", "read:notes"] })).decision;
    expect(await Promise.all(["ls docs", "cat notes", "rg a", "rg a src"].map(decide))).toEqual([
      "deny",
      "deny",
      "ask",
      "allow",
    ]);
  });

  test.for([
    ["!src/**", "docs/a.md", "src/deep/a.ts"],
    ["!src/**", "docs", "src"],
    ["!src", "docs/a.md", "src/deep/a.ts"],
    ["!**/*.md", "a.ts", "a.md"],
    ["!*.{md,ts}", "a.js", "src/deep/a.ts"],
    ["!{src,docs}", "src/a.ts", "web/src"],
    ["!**/{src,docs}/**", "web/a.ts", "src/a.ts"],
    ["!app/(shop)/**", "app/shop/a.ts", "app/(shop)/a.ts"],
    ["!/src", "src/a.ts", "../outside"],
    ["!../../src", "src/a.ts", "../outside"],
    ["!*.md", "src/a.ts", "docs/a.md"],
    ["./!dir/*", "!dir/old/a", "dir/old/a"],
    ["./!name", "!name", "name"],
    ["./!*.md", "docs/!a.md", "docs/a.md"],
    ["app/(admin)/*.ts", "app/(admin)/a.ts", "app/admin/a.ts"],
    ["**/(admin)", "app/(admin)/a.ts", "app/admin/a.ts"],
    ["app/[post-id]/*.ts", "app/[post-id]/a.ts", "app/post-id/a.ts"],
    ["app/(shop)/[[...slug]]/*.{ts,tsx}", "app/(shop)/[[...slug]]/a.tsx", "app/shop/s/a.tsx"],
    ["{{name}}/*.py", "{{name}}/a.py", "name/a.py"],
    ["* (1).pdf", "a (1).pdf", "a 1.pdf"],
    ["c++/$id/*", "c++/$id/a", "cc/$id/a"],
    ['"a"*', '"a".txt', "a.txt"],
    ["*.[jt]s", "src/b.js", "src/b.cs"],
    ["*.@(pem|crt)", "a.crt", "a.txt"],
    ["{dist,build}", "build/deep/a.js", "builder/a.js"],
    ["private*", "private-notes/a.md", "src/a.md"],
    ["db/*", "db/old/a.sql", "web/db/a.sql"],
  ] as const)("read:%s covers %s and not %s, also in a search and in the sandbox", ([pattern, ...paths]) => {
    const root = join(useFolder({ "a (b) [c]/.keep": "" }), "a (b) [c]");
    const rules = [`read:${pattern}`];
    const files = paths.map((path) => join(root, path));
    const places = { workspace: [root], agentDir: join(root, "agent") };
    const globs = unreadablePatterns(rules, [root]);
    expect([...files, root].map((file) => deniesReading(file, rules, places))).toEqual([true, false, false]);
    expect(files.map((file) => picomatch.isMatch(file, globs, { dot: true }))).toEqual([true, false]);
    // As the rules of a parent folder or of a worktree's project are read.
    const anchored = globs.map((glob) => `read:${glob}`);
    expect(files.map((file) => deniesReading(file, anchored, places))).toEqual([true, false]);
  });

  test.skipIf(process.platform === "win32")("a backslash makes a bracket part of a name", () => {
    const places = { workspace: [useFolder({})], agentDir: "/agent" };
    const file = join(places.workspace[0]!, "app/(admin)/a.ts");
    expect(deniesReading(file, [String.raw`read:app/\(admin\)/*`], places)).toBe(true);
  });

  test.for([
    ["tool:!", "a", false],
    ["tool:!a", "b", true],
    ["tool:!a*", "ab", false],
    ["tool:!(a|b)", "b", false],
    ["tool:!(a|b)", "c", true],
    ["tool:(a)", "a", false],
    ["tool:mcp__*", "mcp__a/b", true],
    ["tool:{a,b}", "b", true],
  ] as const)("that %s covers the tool %s is %s", ([rule, name, expected]) => {
    expect(coversTool(rule, name)).toBe(expected);
  });

  test.for(["edit:apps/*/gen", "edit:apps/*/gen/", "edit:**/gen", "edit:./apps/*/"])(
    "%s holds below the folders that it matches",
    async (rule) => {
      const classify = useClassifier();
      const decide = async (command: string) => (await classify(command, { mode: "auto", deny: [rule] })).decision;
      expect([await decide("touch apps/a/gen/deep/b.ts"), await decide("touch src/general")]).toEqual([
        "deny",
        "allow",
      ]);
    },
  );

  test("ask under a shell whose syntax is not known", async () => {
    expect((await useClassifier()("type x", { mode: "auto", deny }, "other")).decision).toBe("ask");
  });
});

describe("deny rules in files", () => {
  const rulesIn = (files: Record<string, string>, cwd = "") => {
    const root = useFolder(files);
    return denyRulesInFiles({ workspace: [join(root, cwd)], agentDir: join(root, "agent") });
  };

  test("come from the user's and the project's settings, as people save them", () => {
    const files = {
      "agent/settings.json": '{ "approvals.deny": ["a"] }',
      ".pi/settings.json":
        '\uFEFF{\r\n  // Never.\r\n  "approvals": { "deny": ["b",],\r\n  "Deny": ["c"], "deny": [], "allow": ["x"] }\r\n}',
      ".vscode/settings.json": '{ "pier.approvals.deny": ["d"], "other": { "deny": 1 } }',
    };
    expect(rulesIn(files)).toEqual(["a", "b", "c", "d"]);
  });

  test.for([
    ['{ "approvals.deny": ["a" }', /settings\.json:1.*not valid JSON/],
    ['{\n"approvals.deny": "git push" }', /settings\.json:2.*must be a list/],
    ['{ "approvals.deny": [1] }', /must be text/],
    ['{ "approvals.deny": ["write:a"] }', /“write:a” is neither/],
    ['{ "approvals.deny": ["read:"] }', /names nothing/],
  ] as const)("%j is an error", ([text, message]) => {
    expect(() => rulesIn({ ".pi/settings.json": text })).toThrow(message);
  });

  test("UTF-16 is an error, and a broken file without rules is none", () => {
    const root = useFolder({ ".pi/settings.json": "{ oops", ".vscode/settings.json": '{ "lints": "deny" oops' });
    const read = () => denyRulesInFiles({ workspace: [root], agentDir: join(root, "agent") });
    expect(read()).toEqual([]);
    writeFileSync(join(root, ".pi/settings.json"), '{ "approvals.deny": ["a"] }', "utf16le");
    expect(read).toThrow("is not UTF-8");
  });

  test("a path with a leading slash also starts at the project, as in a .gitignore", async () => {
    const classify = useClassifier({ ".pi/settings.json": '{ "approvals.deny": ["edit:/src"] }' });
    const deny = denyRulesInFiles({ workspace: [classify.cwd], agentDir: join(classify.cwd, "agent") });
    const decide = async (command: string) => (await classify(command, { mode: "auto", deny })).decision;
    expect([await decide("rm src/a.ts"), await decide("rm README.md")]).toEqual(["deny", "allow"]);
  });

  test("a repository's rules hold in its subfolders, with paths from its root", async () => {
    const classify = useClassifier({
      "../.git/HEAD": "",
      "../.pi/settings.json": '{ "approvals.deny": ["edit:project/src/*.ts", "read:*.md"] }',
    });
    const deny = denyRulesInFiles({ workspace: [classify.cwd], agentDir: join(classify.cwd, "agent") });
    const decide = async (command: string) => (await classify(command, { mode: "auto", deny })).decision;
    expect(await Promise.all(["rm src/a.ts", "cat README.md", "cat ../a.md", "touch a.ts"].map(decide))).toEqual([
      "deny",
      "deny",
      "deny",
      "allow",
    ]);
  });
});

describe("what rewind cannot bring back, in Sandboxed mode", () => {
  const files = {
    ".git/HEAD": "",
    ".git/index.lock": "",
    ".git/refs/heads/main": "",
    ".git/info/exclude": "mine.txt",
    ".gitignore": "\uFEFFdist/\r\n*.log\r\n!kept.log\r\n__pycache__",
    "dist/a.js": "",
    "mine.txt": "",
    "kept.log": "",
    "node_modules/a/index.js": "",
    "app/.gitignore": "local.db",
    "app/data/local.db": "",
    "vendor/lib/.git/HEAD": "",
    "src/__pycache__/a.pyc": "",
    "src/a.tmp": "",
  };

  test.for([
    ...table(
      "ask",
      `
      rm -rf .git
      rm -rf ./.git/refs
      rm -rf .g*
      rm -rf "$PWD/.git"
      rm -rf {src,dist}
      rm -rf .
      mv .git /tmp/x
      rm -rf vendor
      rm -rf dist
      rm -r node_modules
      rm mine.txt
      rm -r app
      cd app/data && rm local.db
      bash -c 'A=$B rm -rf dist'
      find . -name '*.db' -delete
      find app -type f -exec rm {} +
      git branch -D topic
      git -C app branch --delete topic
      git stash drop
      npm test && git stash clear
      git clean -fdx
      git clean -fX
      git reflog expire --expire=now --all
      git checkout -B main
      git push origin :main
      git push origin +main
      git push --force`,
    ),
    ...table(
      "allow",
      `
      rm -rf src
      rm kept.log README.md
      rm -f missing.log
      rm .git/index.lock
      find . -name '*.tmp' -delete
      mv dist out
      git clean -fd
      git clean -ndx
      git stash pop
      git branch topic
      git commit -m 'git stash drop'
      git reset --hard`,
    ),
  ])("%s gets %s", async ([command, expected]) => {
    expect(await useClassifier(files)(command, { mode: "sandboxed" })).toMatchObject({ decision: expected });
  });

  test("the question names the file, and offers that very command", async () => {
    const { reason, wider } = await useClassifier(files)("rm -rf dist", { mode: "sandboxed" });
    expect(reason).toBe("This command can delete the ignored dist, which rewind cannot bring back.");
    expect(wider?.rules).toEqual(["exact:rm -rf dist"]);
  });
});
