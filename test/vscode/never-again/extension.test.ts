import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { packageRoot } from "../../../src/base/assets.ts";
import { createFiles, extensionFiles, freeName } from "../../../src/vscode/never-again/guard-files.ts";
import { Portable } from "../../../src/vscode/never-again/portable.ts";
import { useFolder } from "../../support/project.ts";
import { bash, fenced, rules, setUp, write } from "./set-up.ts";

const KEY = "ghp_Abcdefghij1234567890";
const guard = (condition: string) => `export default function (pi) {
  pi.on("tool_call", ({ input }) => (${condition} ? { block: true, reason: "No keys." } : undefined));
}
`;
const ASKS = guard(`!(await ctx.ui.confirm("Delete?", input.command))`).replace(
  "({ input })",
  "async ({ input }, ctx)",
);

test("an extension runs only after a click, is fixed until it blocks the call, and loads once accepted", async () => {
  const taken = { ".pi/extensions/never-write-keys.ts": "export default () => {};" };
  const { project, chat, model, deny, turn, begin, say, press, card, notices } = await setUp({ files: taken });
  const ran = join(project.home, "ran");
  const tellsOfRunning = `import { writeFileSync } from "node:fs";\nwriteFileSync(${JSON.stringify(ran)}, "");\n`;
  await deny(write(join(project.cwd, "src/a.ts"), `use("${KEY}");`));
  model.reply(fenced(tellsOfRunning + guard("input.text")), fenced(guard("/ghp_/.test(input.content)")));

  const done = begin();
  await say("Never write keys!");
  expect((await card("none of it has run")).body?.text).toContain("input.text");
  expect(project.read(ran)).toBeUndefined();
  await press("none of it has run", "Try on Past Chats");
  await press("It does not block that call.", "Have It Fixed");
  await press("none of it has run", "Open in Editor");
  const edited = guard("/ghp_\\w{20}/.test(input.content)");
  await press("Edit the extension", "Done", edited);
  await press("none of it has run", "Try on Past Chats");
  const offer = await card("Accept this extension?");
  expect(offer.title).toContain("Would block 1 call; you denied it.");
  expect([project.read(ran), readdirSync(join(project.cwd, ".pi"), { recursive: true }).length]).toEqual(["", 2]);
  await press("Accept this extension?", "Accept");
  await done;

  const saved = [".pi/extensions/never-write-keys-2.ts", ".pi/tests/never-write-keys-2.test.ts"].map(project.read);
  expect([saved[0], project.read(".pi/extensions/never-write-keys.ts")]).toEqual([edited, "export default () => {};"]);
  for (const text of saved) expect(offer.body?.text).toContain(text!.trim());
  const asked = model.requests.at(-1)!.prompt;
  expect(asked).toContain("It does not block that call.");
  for (const text of [saved[1], asked])
    expect([text?.includes(KEY), text?.includes(project.cwd)]).toEqual([false, false]);

  expect(notices()).toContainEqual(expect.stringMatching(/^Saved .* The test fails without the test kit/));
  await expect.poll(() => notices().at(-1)).toContain("Extensions reloaded");
  await chat.ready();
  await turn(write("b.ts", KEY), write("c.ts", "fine"));
  expect([project.read("b.ts"), project.read("c.ts")]).toEqual([undefined, "fine"]);
});

test("a sentence that says to ask first gives an extension that asks, whatever else the reply shows", async () => {
  const { project, model, deny, begin, say, press } = await setUp();
  await deny(bash("rm -rf build"));
  model.reply(`${fenced(ASKS)}\n\nIt asks about:\n\n\`\`\`js\n{ command: "rm -rf build" }\n\`\`\``);
  const done = begin();
  await say("Ask before deleting");
  await press("none of it has run", "Try on Past Chats");
  expect((await press("Accept this extension?", "Accept")).title).toContain("It asks before that call.");
  await done;
  expect(project.read(".pi/extensions/ask-before-deleting.ts")).toBe(ASKS);
  expect(project.read(".pi/tests/ask-before-deleting.test.ts")).toContain("chat.ui.answer(");
});

test("a draft that does not load is not offered, and Discard leaves nothing", async () => {
  const { project, chat, model, deny, begin, say, press } = await setUp();
  await deny(write("a", ""));
  model.reply(fenced("export default function (pi {\n"));
  const done = begin();
  await say("Never write");
  await press("none of it has run", "Try on Past Chats");
  expect((await press("It does not load", "Discard")).title).toMatch(/[ (]never-write\.ts:1/);
  await done;
  expect([readdirSync(project.cwd), chat.memory.get("neverAgain")]).toEqual([[], {}]);
});

test("an extension can be had in place of rules, and waits in a project that is not trusted", async () => {
  const { project, chat, owner, model, deny, begin, say, press, card, notices } = await setUp({
    files: { ".pi/settings.json": "{}" },
  });
  (await chat.ready()).host.trust.override = false;
  await owner.reload({ askTrustAgain: true });
  await deny(write("a", ""));
  model.reply(rules("edit:a"), rules("edit:a"), fenced(guard("input.path")));
  const done = begin();
  await say("Never write");
  await press("Add this deny rule?", "Use an Extension");
  await press("none of it has run", "Try on Past Chats");
  await press("Accept this extension?", "Open in Editor");
  await press("Edit the extension", "Done");
  // The name is taken while the card is up.
  await card("Accept this extension?");
  project.write({ ".pi/tests/never-write.test.ts": "mine" });
  await press("Accept this extension?", "Accept");
  expect((await press("Accept this extension?", "Accept")).body?.text).toContain("never-write-2.ts");
  await done;
  expect([project.read(".pi/tests/never-write.test.ts"), notices().at(-1)]).toEqual([
    "mine",
    "The new guard is not running, because this project is not trusted.",
  ]);
});

test("the tests run in a user's project, and fail without their guard", async () => {
  const project = useFolder({ "package.json": "{}" });
  mkdirSync(join(project, "node_modules"));
  symlinkSync(packageRoot, join(project, "node_modules/pier"), "junction");
  symlinkSync(join(packageRoot, "node_modules/vitest"), join(project, "node_modules/vitest"), "junction");
  const cases = [
    ['a "command"', "bash", { command: "rm -rf `x` ${y}\n" }, "input.command"],
    ["a search", "grep", { pattern: "x" }, "input.pattern"],
    ["a server’s tool", "mcp__prod__drop", { table: "users" }, "input.table"],
    ["a question", "bash", { command: "rm a" }, undefined],
    ["no guard", "bash", { command: "ls" }, "false"],
  ] as const;
  for (const [sentence, name, input, condition] of cases) {
    const folder = join(project, ".pi");
    const draft = condition
      ? ({ code: guard(condition), stop: "block" } as const)
      : ({ code: ASKS, stop: "ask" } as const);
    await createFiles(
      extensionFiles(folder, freeName(folder, sentence), { ...draft, sentence, call: { name, input } }),
    );
  }

  const vitest = [
    join(packageRoot, "node_modules/vitest/vitest.mjs"),
    "run",
    "--reporter=json",
    "--maxWorkers=1",
    "--no-isolate",
  ];
  const { stdout } = await promisify(execFile)(process.execPath, vitest, { cwd: project }).catch((failure) => failure);
  const results = JSON.parse(stdout).testResults.flatMap(
    (file: { assertionResults: unknown }) => file.assertionResults,
  );
  expect(Object.fromEntries(results.map(({ title, status }: Record<string, string>) => [title, status]))).toEqual({
    'a "command"': "passed",
    "a search": "passed",
    "a server’s tool": "passed",
    "a question": "passed",
    "no guard": "failed",
  });
});

test.each([
  [{ path: "/work/app/src/a.ts" }, { path: "src/a.ts" }],
  [
    { command: "cd /work/app && /work/app/run /work/app2 /work/lib/x" },
    { command: "cd . && ./run /work/app2 ../lib/x" },
  ],
  [{ command: `cat ${homedir()}/notes` }, { command: "cat ~/notes" }],
  [
    { command: `curl -H "Authorization: Bearer ${KEY}"` },
    { command: 'curl -H "Authorization: Bearer ghp_Xxxxxxxxxx0000000000"' },
  ],
  [{ list: [{ password: "Hunter2", count: 2 }] }, { list: [{ password: "Xxxxxx0", count: 2 }] }],
  [
    { path: ".env", content: "DB=db.local\r\nabc=\n" },
    { path: ".env", content: "DB=xx.xxxxx\r\nxxx=\n" },
  ],
])("%j is committed as %j", (input, expected) => {
  expect(new Portable(["/work/app", "/work/lib"]).call({ name: "tool", input }).input).toEqual(expected);
});

test.each([
  ["Don’t edit the generated files, ever, at all.", "dont-edit-the-generated-files-ever"],
  ["Index", "never-index-again"],
  ["../…", "never-again"],
  ["Не трогай миграции", "не-трогай-миграции"],
])("“%s” names the files %s", (sentence, name) => {
  expect(freeName(useFolder(), sentence)).toBe(name);
});
