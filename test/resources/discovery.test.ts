import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hasProjectResources, setExtensionEnabled } from "../../src/resources/discovery.ts";
import { loadSettings } from "../../src/resources/settings.ts";
import { runPi, runPier } from "../support/command-line.ts";
import { useProject, writeFiles } from "../support/project.ts";
import { usePlace } from "./place.ts";

const empty = (...paths: string[]) => Object.fromEntries(paths.map((path) => [path, ""]));

test("extensions load in the order that pi loads them", async () => {
  const order = [
    "flag.ts",
    "work/listed.ts",
    "work/.pi/extensions/a.ts",
    "listed/one.ts",
    "agent/extensions/Z.ts",
    "agent/extensions/a.js",
    "agent/extensions/b/index.ts",
    "agent/extensions/c/src/main.ts",
    "ours/extensions/a.ts",
    "mine/lib/a.ts",
  ];
  const passedOver = [".hidden.ts", "b/helper.ts", "d/deep/index.ts", "e.mjs", "off.ts", "ignored.ts"];
  const code = [...order, ...passedOver.map((path) => `agent/extensions/${path}`), "mine/lib/old.ts"].map((path) => [
    path,
    `export default () => void process.stderr.write("loaded ${path}\\n");`,
  ]);
  const project = await useProject({
    settings: { extensions: ["../listed", "-extensions/off.ts"], packages: ["../mine"] },
  });
  writeFiles(project.home, {
    ...Object.fromEntries(code),
    "agent/extensions/.gitignore": "ignored.ts",
    "agent/extensions/c/package.json": JSON.stringify({ pi: { extensions: ["./src/main.ts"] } }),
    "mine/package.json": JSON.stringify({ pi: { extensions: ["./lib/*.ts", "!lib/old.ts"] } }),
    "work/.pi/settings.json": JSON.stringify({ extensions: ["../listed.ts"], packages: ["../../ours"] }),
  });
  for (const run of [runPi, runPier]) {
    const { stderr } = await run(project, ["-p", "--approve", "-e", "../flag.ts", "hi"]);
    expect([...stderr.matchAll(/^loaded (.*)/gm)].map(([, path]) => path)).toEqual(order);
  }
});

test("an extension is found whatever the letter case of its ending", async () => {
  const { find, short } = usePlace(empty("agent/extensions/GUARD.TS", "agent/extensions/TYPES.D.TS"));
  expect(short((await find()).extensions)).toEqual(["agent/extensions/GUARD.TS"]);
});

test("without trust nothing of the project's is found", async () => {
  const files = empty("work/.pi/extensions/a.ts", "work/.pi/prompts/a.md", "work/.agents/skills/a/SKILL.md");
  expect(await usePlace(files, { trusted: false }).find()).toMatchObject({ extensions: [], prompts: [], skills: [] });
});

test.each([
  ["work/.pi/mcp.json", true],
  ["work/.pi/APPEND_SYSTEM.md", true],
  ["work/.agents/skills/a/SKILL.md", true],
  [".agents/skills/a/SKILL.md", false],
  ["work/.pi/notes.txt", false],
  ["work/AGENTS.md", false],
])("whether %s needs trust: %s", (path, expected) => {
  expect(hasProjectResources(usePlace(empty(path)).place.cwd)).toBe(expected);
});

test("skills come from every conventional folder, up to the repository's root", async () => {
  const found = [
    "up/repo/app/.pi/skills/a/SKILL.md",
    "up/repo/.agents/skills/b/skill.md",
    "agent/skills/group/c/SKILL.md",
    "agent/skills/loose.md",
    ".agents/skills/group/loose.md",
  ];
  const others = [
    "up/repo/.git",
    "up/.agents/skills/x/SKILL.md",
    "agent/skills/group/c/inner/SKILL.md",
    ".agents/skills/README.md",
  ];
  const { place, home, find, short } = usePlace(empty(...found, ...others));
  place.cwd = join(home, "up/repo/app");
  expect(short((await find()).skills)).toEqual(found);
});

test("links are followed, once, and also in a circle", async () => {
  const { home, find, short } = usePlace(empty("agent/skills/group/a/SKILL.md", "agent/extensions/a.ts"));
  symlinkSync(join(home, "agent/skills"), join(home, "agent/skills/group/loop"));
  symlinkSync("a.ts", join(home, "agent/extensions/b.ts"));
  symlinkSync("gone.ts", join(home, "agent/extensions/c.ts"));
  const { skills, extensions } = await find();
  expect(short([...skills, ...extensions])).toEqual(["agent/skills/group/a/SKILL.md", "agent/extensions/a.ts"]);
});

test("a manifest may name its own folder, or one above it", async () => {
  const { find, short } = usePlace({
    ...empty("agent/extensions/a/index.ts", "agent/extensions/b/index.ts"),
    "agent/extensions/a/package.json": { pi: { extensions: ["."] } },
    "agent/extensions/b/package.json": { pi: { extensions: [".."] } },
  });
  const { extensions, problems } = await find();
  expect([short(extensions), problems]).toEqual([["agent/extensions/a/index.ts", "agent/extensions/b/index.ts"], []]);
});

test("paths that are given load despite the options that switch discovery off", async () => {
  const { find, short } = usePlace(empty("agent/extensions/a.ts", "agent/prompts/a.md", "work/b.md"));
  const found = await find({
    noExtensions: true,
    noPrompts: true,
    promptPaths: ["b.md"],
    extensionPaths: ["gone.ts", "builtin:mcp"],
  });
  expect(short([...found.extensions, ...found.prompts])).toEqual(["work/gone.ts", "work/b.md"]);
  expect([found.isBundledEnabled("mcp", false), found.isBundledEnabled("other", true)]).toEqual([true, false]);
});

test.each([
  ["nothing", {}, "index.ts", []],
  ["templates", { "work/x/prompts/a.md": "Go" }, "index.ts", []],
  ["a manifest without extensions", { "work/x/package.json": { pi: { skills: [] } } }, "index.ts", []],
  ["other extensions", { "work/x/extensions/a.ts": "" }, "extensions/a.ts", ["work/x/index.ts"]],
])("the index file of a given folder, beside %s, loads or is reported", async (_name, beside, loaded, reported) => {
  const { find, short } = usePlace({ "work/x/index.ts": "", ...beside });
  const { extensions, problems } = await find({ extensionPaths: ["x"] });
  expect([short(extensions), short(problems)]).toEqual([[`work/x/${loaded}`], reported]);
});

test("what is named but missing or broken is reported, and the rest is found", async () => {
  const { find, short } = usePlace({
    "agent/settings.json": { extensions: ["gone.ts"], packages: ["npm:not a name"] },
    "agent/extensions/a/package.json": "{\n  nope",
    "agent/extensions/b.ts": "",
  });
  const { extensions, problems } = await find();
  expect(short(extensions)).toEqual(["agent/gone.ts", "agent/extensions/b.ts"]);
  expect(short(problems)).toEqual(["agent/settings.json", "agent/extensions/a/package.json"]);
});

describe("a package's filter", () => {
  const kit = empty("kit/extensions/a.ts", "kit/extensions/b.ts");
  const names = (found: { path: string }[]) => found.map(({ path }) => path.at(-4)).join("");

  test.each([
    [undefined, "ab"],
    [[], ""],
    [["extensions/a.ts"], "a"],
    [["extensions/*.ts", "!b.ts"], "a"],
    [["!*.ts", "+./extensions/b.ts"], "b"],
    [["+extensions/a.ts", "-extensions/a.ts"], "b"],
    [["+../elsewhere.ts"], "ab"],
  ])("%j loads %j", async (extensions, expected) => {
    const { find } = usePlace({ ...kit, "agent/settings.json": { packages: [{ source: "../kit", extensions }] } });
    expect(names((await find()).extensions)).toBe(expected);
  });

  test.each([
    [{ extensions: ["a.ts"] }, "a"],
    [{}, "ab"],
    [{ autoload: false }, "b"],
    [{ autoload: false, extensions: ["+extensions/a.ts"] }, "ab"],
    [{ autoload: false, extensions: ["-extensions/b.ts"] }, ""],
  ])("in the project, %j over the user's loads %j", async (entry, expected) => {
    const { find } = usePlace({
      ...kit,
      "agent/settings.json": { packages: [{ source: "../kit", extensions: ["b.ts"] }] },
      "work/.pi/settings.json": { packages: [{ source: "../../kit", ...entry }] },
    });
    expect(names((await find()).extensions)).toBe(expected);
  });
});

test("every kind of extension can be switched off and on again, alone", async () => {
  const { place, find } = usePlace({
    ...empty(
      "agent/extensions/a.ts",
      "work/.pi/extensions/b/index.ts",
      "c.ts",
      "kit/extensions/d.ts",
      "kit/extensions/e.ts",
      "f.ts",
    ),
    "agent/settings.json": { extensions: ["../c.ts"], packages: ["../kit", "../f.ts"] },
  });
  const { extensions } = await find();
  expect(extensions).toHaveLength(6);
  for (const one of extensions) {
    await setExtensionEnabled(place, one, false);
    expect((await find()).disabledExtensions).toEqual([one]);
    await setExtensionEnabled(place, one, true);
    expect((await find()).extensions).toEqual(extensions);
  }
});

test("a bundled extension's switch is saved where it is decided", async () => {
  const { place, find } = usePlace({ "work/.pi/settings.json": { extensions: ["+builtin:mcp"] } });
  for (const path of ["builtin:mcp", "builtin:plan"]) {
    await setExtensionEnabled(place, { path, source: "builtin", scope: "temporary", origin: "top-level" }, false);
  }
  expect(loadSettings(place)).toMatchObject({
    user: { extensions: ["-builtin:plan"] },
    project: { extensions: ["-builtin:mcp"] },
  });
  const found = await find();
  expect(["mcp", "plan", "other"].map((name) => found.isBundledEnabled(name, true))).toEqual([false, false, true]);
});
