// One place has many spellings: VS Code's `c:\`, a terminal's `C:\` and Git Bash's `/c/`.
import { readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { gatherFacts } from "../../src/approvals/facts.ts";
import { GrantStore } from "../../src/approvals/grants.ts";
import { judge, type Policy } from "../../src/approvals/policy.ts";
import { realLocation } from "../../src/base/paths.ts";
import { Checkpoints } from "../../src/checkpoints/checkpoints.ts";
import { Journal } from "../../src/checkpoints/journal.ts";
import { ChangeRecorder } from "../../src/checkpoints/recorder.ts";
import { WorkingFiles } from "../../src/checkpoints/working-files.ts";
import { configuredSessionDir, sessionDirFor } from "../../src/history/location.ts";
import { SessionManager } from "../../src/history/session-manager.ts";
import { SessionInUseError } from "../../src/history/writer-lock.ts";
import { verdictOn } from "../../src/resources/patterns.ts";
import { hasProjectResources } from "../../src/resources/place.ts";
import { savedTrust, saveTrust } from "../../src/resources/trust-store.ts";
import type { Action } from "../../src/tools/action.ts";
import { resolveToolPath } from "../../src/tools/paths.ts";
import { fileFilter } from "../../src/tools/search/glob.ts";
import { chain, header, jsonLines, said } from "../history/chats.ts";
import { usePlace } from "../resources/place.ts";
import { useFolder, writeFiles } from "../support/project.ts";

const inEditor = (path: string) => path.replace(/^C:/, "c:");
const inTerminal = (path: string) => path.replace(/^c:/, "C:");
const inCapitals = (path: string) => path.toUpperCase();
const inGitBash = (path: string) => path.replace(/^C:/i, "/c").replaceAll("\\", "/");

describe.for([
  ["an editor", "a terminal", inEditor, inTerminal],
  ["a terminal", "an editor", inTerminal, inEditor],
  ["capitals", "an editor", inCapitals, inEditor],
] as const)("what was stored from %s, asked for from %s", ([, , stored, asked]) => {
  test("chats are listed and continued, by one writer", async () => {
    const [cwd, agentDir] = [useFolder(), useFolder()];
    const [before, now] = [sessionDirFor(stored(cwd), stored(agentDir)), sessionDirFor(asked(cwd), asked(agentDir))];
    writeFiles(before, { "a.jsonl": jsonLines(header({ cwd: stored(cwd) }), ...chain("one", "two")) });
    expect(await SessionManager.list(asked(cwd), now)).toHaveLength(1);
    const history = SessionManager.continueRecent(asked(cwd), now);
    expect(said(history)).toEqual(["one", "two"]);
    history.claim();
    expect(() => SessionManager.open(join(before, "a.jsonl")).claim()).toThrow(SessionInUseError);
    history.dispose();
  });

  test("a decision on trust holds, and can be changed and forgotten", async () => {
    const home = useFolder({ "work/deep/a": "" });
    const cwd = join(home, "work");
    const agentDir = useFolder({ "trust.json": JSON.stringify({ [asked(home)]: true, [stored(cwd)]: false }) });
    expect(savedTrust(agentDir, asked(join(cwd, "deep")))).toBe(false);
    await saveTrust(agentDir, asked(cwd), true);
    expect(savedTrust(agentDir, stored(cwd))).toBe(true);
    await saveTrust(agentDir, asked(cwd), undefined);
    expect(JSON.parse(readFileSync(join(agentDir, "trust.json"), "utf8"))).toEqual({ [asked(home)]: true });
  });

  test("of two decisions on trust, the no holds", () => {
    const cwd = useFolder();
    const agentDir = useFolder({ "trust.json": JSON.stringify({ [asked(cwd)]: true, [stored(cwd)]: false }) });
    expect(savedTrust(agentDir, asked(cwd))).toBe(false);
  });

  test("grants count, and are revoked, under both", async () => {
    const cwd = "C:\\Work";
    const folder = useFolder({
      "grants.json": JSON.stringify({ [stored(cwd)]: ["ls", "make"], [asked(cwd)]: ["ls"] }),
    });
    const grants = new GrantStore(join(folder, "grants.json"));
    expect(grants.rulesFor(asked(cwd))).toContain("make");
    await grants.revoke({ project: asked(cwd), rule: "ls" });
    expect(grants.rulesFor(stored(cwd))).toEqual(["make"]);
  });

  test("two edits of a file are one change, which is undone whole", async () => {
    const path = join(useFolder({ "a.txt": "old" }), "a.txt");
    const checkpoints = new Checkpoints(new Journal(useFolder()), new WorkingFiles());
    const recorder = new ChangeRecorder(
      checkpoints,
      () => [],
      () => false,
    );
    for (const [text, spell] of Object.entries({ one: stored, two: asked }))
      await recorder.edit(spell(path), async () => writeFiles("", { [path]: text }));
    expect([...checkpoints.pending.keys()]).toEqual([path]);
    await checkpoints.restore((await checkpoints.planUndo([path])).changes);
    expect(readFileSync(path, "utf8")).toBe("old");
  });

  test.for(["-%\\a.ts", "!%\\*.ts"])("the setting %s switches an extension off", (pattern) => {
    expect(verdictOn(asked("C:\\Work\\a.ts"), [pattern.replace("%", stored("C:\\Work"))], "C:\\agent")).toBe(false);
  });
});

test("in an editor, the user's own skills are not taken for the project's", () => {
  const { place } = usePlace({ ".agents/skills/a/SKILL.md": "", "work/a.txt": "" });
  expect(hasProjectResources(inEditor(place.cwd))).toBe(false);
});

test.for(Object.entries({ inEditor, inGitBash }))("an extension also named %s loads once", async ([, spell]) => {
  const { place, find } = usePlace({ "work/.pi/extensions/a.ts": "" });
  writeFiles(place.agentDir, {
    "settings.json": JSON.stringify({ extensions: [spell(join(place.cwd, ".pi/extensions/a.ts"))] }),
  });
  expect(await find()).toMatchObject({ extensions: [{}], problems: [] });
});

test.for(Object.entries({ inEditor, inTerminal, inGitBash }))("a glob may begin %s", ([, spell]) => {
  const { matches } = fileFilter("C:\\work", spell("C:\\work\\*.ts"));
  expect(["a.ts", "a.js", "src/a.ts"].filter(matches)).toEqual(["a.ts"]);
});

test("the folder for chats may be set as Git Bash prints it", () => {
  expect(configuredSessionDir("E:\\work", "/c/chats")).toBe("C:\\chats");
});

test("checkpoints have one spelling on a drive that cannot give its real paths", () => {
  const change = { path: "q:\\a.txt", before: null, after: { id: "ab", type: "file" } };
  const folder = useFolder({ "journal.jsonl": JSON.stringify({ kind: "step", time: 1, changes: [change], gaps: [] }) });
  const { pending } = new Checkpoints(new Journal(folder), new WorkingFiles());
  expect(["q:\\a.txt", "Q:\\a.txt"].map((path) => pending.has(realLocation(path)))).toEqual([true, true]);
});

test.for([
  ["/c/Users/me/a b.txt", "C:\\Users\\me\\a b.txt"],
  ["@/D/a", "D:\\a"],
  ["/d", "D:\\"],
  ["/c/../d/a", "D:\\a"],
  ["/tmp/a.log", join(tmpdir(), "a.log")],
  ["/code/a", "E:\\code\\a"],
  ["c/a", "E:\\work\\c\\a"],
  ["\\c\\a", "E:\\c\\a"],
  ["//c/share/a", "\\\\c\\share\\a"],
])("a tool takes %s for %s", ([written = "", path]) => {
  expect(resolveToolPath("E:\\work", written)).toBe(path);
});

describe("approvals", () => {
  async function decide(given: (root: string, cwd: string) => [Partial<Policy>, Action]) {
    const root = useFolder({ "work/a.txt": "", "work/.env": "", "work/private/a.txt": "", "out/a.txt": "" });
    const cwd = inEditor(join(root, "work"));
    const [policy, action] = given(root, cwd);
    const facts = await gatherFacts(action, { workspace: [cwd], agentDir: join(root, "agent") }, policy.deny);
    return judge(facts, { mode: "ask", allow: [], deny: [], ...policy }).decision;
  }

  test.for(Object.entries({ inEditor, inTerminal, inCapitals, inGitBash }))(
    "a rule that is written %s denies",
    async ([, spell]) => {
      for (const below of ["private", "**/*.txt"]) {
        const decision = await decide((root, cwd) => [
          { deny: [`read:${spell(join(root, "work", below))}`] },
          { kind: "read", path: join(cwd, "private/a.txt") },
        ]);
        expect(decision, below).toBe("deny");
      }
    },
  );

  test.for([
    ["cat ROOT/work/a.txt", "allow"],
    ["cd ROOT/work && cat a.txt", "allow"],
    ["cat < ROOT/work/a.txt", "allow"],
    ["cat ROOT/work/.e*", "ask"],
    ["cat ROOT/out/a.txt", "ask"],
    ["cat ROOT/work/private/a.txt", "deny"],
    ["cat ROOT/work/p*/a.txt", "deny"],
  ])("%s, with a path of Git Bash's: %s", async ([command = "", expected]) => {
    const decision = await decide((root, cwd) => [
      { allow: ["cat", "cd"], deny: ["read:private"] },
      { kind: "command", command: command.replace("ROOT", inGitBash(root)), cwd, shell: "bash" },
    ]);
    expect(decision).toBe(expected);
  });

  test("a path of Git Bash's gets no extension's tool past a deny rule", async () => {
    const decision = await decide((_root, cwd) => [
      { mode: "auto", deny: ["read:private"] },
      { kind: "tool", name: "look", readOnly: true, args: { path: inGitBash(join(cwd, "private/a.txt")) } },
    ]);
    expect(decision).toBe("deny");
  });
});
