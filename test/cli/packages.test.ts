import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { PIER, runPi, runPier, start } from "../support/command-line.ts";
import { Hold } from "../support/model-server.ts";
import { startPackageServer } from "../support/package-server.ts";
import { type ProjectOptions, useFolder, useProject, writeFiles } from "../support/project.ts";

const saying = (text: string) => ({ "extensions/kit.ts": `export default () => console.error("${text}");` });

async function setUp(options?: ProjectOptions) {
  const project = await useProject(options);
  const server = await startPackageServer(useFolder());
  onTestFinished(() => server.close());
  const env = { ...server.env, PI_OFFLINE: "0" };
  return {
    project,
    server,
    env,
    pier: (...args: string[]) => runPier(project, args, { env }),
    /** What the extensions print as a chat starts. */
    loaded: async (...args: string[]) => (await runPier(project, ["-p", ...args, "hi"], { env })).stderr,
    settings: () => project.read("../agent/settings.json") ?? "",
    packages: (file = "../agent/settings.json") => JSON.parse(project.read(file) ?? "{}").packages,
  };
}

test("an npm package is installed with its dependencies where pi finds it, updated and removed", async () => {
  const { project, server, pier, loaded, packages } = await setUp();
  server.publish("word", "1.0.0", { "index.js": 'module.exports = "one";' });
  const files = {
    "extensions/kit.ts": 'import word from "word"; export default () => console.error(word);',
    "prompts/a.md": "A",
  };
  server.publish("@me/kit", "1.0.0", files, { dependencies: { word: "1" }, peerDependencies: { typebox: "*" } });

  const installed = await pier("install", "npm:@me/kit");
  expect(installed).toMatchObject({ code: 0, stdout: "Installed npm:@me/kit: 1 extension, 1 prompt.\n" });
  expect(installed.stderr).toMatch(/^A package's code runs with your permissions/);
  expect(await loaded()).toBe("one\n");
  expect((await runPi(project, ["-p", "hi"])).stderr).toContain("one\n");

  server.publish("@me/kit", "2.0.0", saying("two"));
  expect((await pier("update")).stdout).toBe("npm:@me/kit was updated to 2.0.0.\n");
  expect((await pier("list")).stdout).toContain("npm:@me/kit (user)\n  2.0.0, 1 extension");

  expect((await pier("remove", "npm:@me/kit@9")).code).toBe(0);
  expect(packages()).toEqual([]);
  expect(existsSync(join(project.agentDir, "npm/node_modules/@me/kit"))).toBe(false);
});

test("installing another version keeps the entry's filter, and an update leaves that version", async () => {
  const { server, pier, packages } = await setUp({ settings: { packages: [{ source: "npm:kit@2.0.0", skills: [] }] } });
  for (const version of ["1.0.0", "2.0.0"]) server.publish("kit", version, saying(version));
  await pier("install", "npm:kit@1.0.0");
  expect(packages()).toEqual([{ source: "npm:kit@1.0.0", skills: [] }]);
  expect((await pier("update", "npm:kit")).stdout).toBe("npm:kit@1.0.0 is up to date.\n");
});

test("a git package follows its branch, stays on a tag, and never loses edits or a working copy", async () => {
  const { project, server, pier, loaded } = await setUp();
  const url = server.commit("me/kit", saying("one"), "v1");
  await pier("install", url);
  server.commit("me/kit", saying("two"));
  expect((await pier("update")).stdout).toContain("was updated");
  expect(await loaded()).toBe("two\n");

  await pier("install", `${url}@v1`);
  expect((await pier("update")).stdout).toContain("is up to date");
  server.commit("me/kit", { ...saying("three"), "package.json": '{ "dependencies": { "unpublished": "1" } }' });
  expect(await pier("install", url)).toMatchObject({ code: 1, stderr: expect.stringContaining("unpublished") });
  expect(await loaded()).toBe("one\n");

  writeFiles(join(project.agentDir, "git/127.0.0.1/me/kit"), saying("edited"));
  expect((await pier("install", url)).stderr).toContain("would discard the edits");
  expect(readdirSync(join(project.agentDir, "git")).sort()).toEqual([".gitignore", "127.0.0.1"]);
});

test("a folder is saved by a path from the settings file, and is not deleted with its entry", async () => {
  const { project, pier, loaded, packages } = await setUp({
    files: { "tools/extensions/kit.ts": saying("ours")["extensions/kit.ts"] },
  });
  await pier("install", "-l", "./tools");
  expect(packages(".pi/settings.json")).toEqual(["../tools"]);
  expect(await loaded("--approve")).toBe("ours\n");
  expect(await pier("remove", "-l", "tools")).toMatchObject({ code: 1, stderr: expect.stringContaining("--approve") });
  await pier("remove", "-l", "--approve", "tools");
  expect(packages(".pi/settings.json")).toEqual([]);
  expect(project.read("tools/extensions/kit.ts")).toBeDefined();
});

test.each([
  ["npm:unpublished", "404"],
  ["./nowhere", "does not exist"],
  ["file:///nowhere/kit", "\n/nowhere/kit does not exist"],
  ["file://kit", "file:/// and a whole path"],
  ["git+file:///", "not the address of a git repository"],
  ["ftp://example.com/kit", "cannot install from ftp://"],
  [".", "it has no extensions"],
  ["../agent/settings.json", "neither a folder nor"],
  ["git:nonsense", "not the address of a git repository"],
])("a failed install of %s says why and leaves the settings", async (source, reason) => {
  const { pier, settings } = await setUp();
  const before = settings();
  expect(await pier("install", source)).toMatchObject({ code: 1, stderr: expect.stringContaining(reason) });
  expect(settings()).toBe(before);
});

test("broken settings stop an install before anything is fetched", async () => {
  const { project, pier } = await setUp({ agentFiles: { "settings.json": "{\n  nope" } });
  expect((await pier("install", "npm:kit")).stderr).toContain("settings.json:2");
  expect(existsSync(join(project.agentDir, "npm"))).toBe(false);
});

test("Ctrl+C cancels an install, and the next one is not kept waiting", async () => {
  const { project, server, env, pier, settings } = await setUp();
  const before = settings();
  const hold = new Hold();
  server.publish("kit", "1.0.0", saying("one"));
  server.stall(hold);
  const { child, finished } = start(project, [...PIER, "install", "npm:kit"], { env });
  await hold.reached;
  child.kill("SIGINT");
  expect((await finished).code).toBe(130);
  expect(settings()).toBe(before);
  server.stall();
  expect(await pier("install", "npm:kit")).toMatchObject({ code: 0, stderr: expect.not.stringContaining("Waiting") });
});

test("a missing package is installed as chats start, and one that cannot be is named", async () => {
  const { server, loaded } = await setUp({ settings: { packages: ["npm:unpublished", "npm:kit"] } });
  server.publish("kit", "1.0.0", saying("arrived"));
  expect(await loaded("--offline")).toContain("npm:kit is left out, because it could not be installed: offline");
  for (const output of await Promise.all([loaded(), loaded()])) {
    expect(output).toContain("arrived\n");
    expect(output).toContain("npm:unpublished is left out");
  }
});

test("an untrusted project's packages are not fetched", async () => {
  const { project, server, loaded, pier } = await setUp({
    files: { ".pi/settings.json": '{ "packages": ["npm:kit"] }' },
  });
  server.publish("kit", "1.0.0", saying("ours"));
  await Promise.all([loaded(), pier("update")]);
  expect(readdirSync(join(project.cwd, ".pi"))).toEqual(["settings.json"]);
  expect(await loaded("--approve")).toBe("ours\n");
  expect(project.read(".pi/npm/.gitignore")).toContain("*");
});

test("-e tries a package without saving it, and a library is not run as an extension", async () => {
  const { project, server, loaded, pier, packages, settings } = await setUp();
  server.publish("kit", "1.0.0", saying("tried"));
  expect(await loaded("-e", "npm:kit")).toBe("tried\n");
  expect(await loaded("--offline", "-e", "npm:kit")).toBe("tried\n");
  expect(packages()).toBeUndefined();

  server.publish("library", "1.0.0", { "index.js": 'console.error("ran");' });
  expect((await pier("install", "npm:library")).stderr).toContain("it has no extensions");
  writeFiles(project.agentDir, {
    "settings.json": JSON.stringify({ ...JSON.parse(settings()), packages: ["npm:library"] }),
  });
  expect(await loaded()).toBe("");
});

test("a package with nothing in it is refused, and the version before it stays", async () => {
  const { project, server, pier, loaded, packages } = await setUp();
  const refused = { code: 1, stdout: "", stderr: expect.stringContaining("was not installed: it has no extensions") };
  const url = server.commit("me/kit", { "README.md": "Soon" }, "empty");
  expect(await pier("install", url)).toMatchObject(refused);
  expect(existsSync(join(project.agentDir, "git/127.0.0.1/me/kit"))).toBe(false);
  expect(packages()).toBeUndefined();

  server.commit("me/kit", saying("one"));
  await pier("install", url);
  expect(await pier("install", `${url}@empty`)).toMatchObject(refused);
  expect(packages()).toEqual([url]);
  expect(await loaded()).toBe("one\n");
});

test("a file URL names a folder, and with git+ a repository to clone", async () => {
  const { project, pier, loaded, packages } = await setUp();
  const folder = join(project.home, "my @kits", "kit");
  const url = pathToFileURL(folder).href;
  writeFiles(folder, saying("committed"));
  const identity = ["-c", "user.name=Me", "-c", "user.email=me@example.com"];
  for (const words of ["init -q", "add .", "commit -qm First", "tag v1"])
    execFileSync("git", [...identity, ...words.split(" ")], { cwd: folder });
  writeFiles(folder, saying("edited"));

  await pier("install", `git+${url}#v1`);
  expect(await loaded()).toBe("committed\n");
  await pier("remove", `git+${url}`);
  await pier("install", url);
  expect(packages()).toEqual(["../my @kits/kit"]);
  expect(await loaded()).toBe("edited\n");
  expect((await pier("update")).stdout).toBe(`../my @kits/kit loads as it is now in ${folder}.\n`);
});
