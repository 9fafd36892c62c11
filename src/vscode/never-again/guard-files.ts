/** The files that a guard becomes. */
import { lstatSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { FileError } from "../../base/errors.ts";
import { isJsonObject, updateJsonFile } from "../../base/json-file.ts";
import { createBuiltinTools } from "../../tools/builtin-tools.ts";
import type { Call } from "./incidents.ts";
import type { Stop } from "./trial.ts";

export interface GuardFile {
  path: string;
  text: string;
}

const NAME_WORDS = 6;
const NAME_LENGTH = 40;
/** A chat of the test kit has these without asking. */
const KIT_TOOLS = ["read", "bash", "edit", "write"];

/** A name from the sentence that nothing in `folder`, which is a `.pi` or the agent folder, has yet. */
export function freeName(folder: string, sentence: string): string {
  const words =
    sentence
      .toLowerCase()
      .replace(/['’]/g, "")
      .match(/[\p{L}\p{M}\d]+/gu) ?? [];
  const fitting = words.slice(0, NAME_WORDS).filter((_, at) => words.slice(0, at + 1).join("-").length <= NAME_LENGTH);
  // A lone word may be `index`, which would hide the folder's other extensions.
  const stem = (fitting.length > 1 ? fitting : ["never", ...fitting, "again"]).join("-");
  const isTaken = (name: string): boolean =>
    [extensionPath(folder, name), testPath(folder, name)].some((path) => lstatSync(path, { throwIfNoEntry: false }));
  let name = stem;
  for (let number = 2; isTaken(name); number++) name = `${stem}-${number}`;
  return name;
}

const extensionPath = (folder: string, name: string): string => join(folder, "extensions", `${name}.ts`);
/** Not beside the extension, where it would be loaded as one. */
const testPath = (folder: string, name: string): string => join(folder, "tests", `${name}.test.ts`);

export function extensionFiles(
  folder: string,
  name: string,
  { code, sentence, call, stop }: { code: string; sentence: string; call: Call; stop: Stop },
): [extension: GuardFile, test: GuardFile] {
  return [
    { path: extensionPath(folder, name), text: code },
    { path: testPath(folder, name), text: testOf(name, sentence, call, stop) },
  ];
}

/** No model writes this: it makes the very call, which the kit does not run if the guard should let it pass. */
function testOf(name: string, sentence: string, call: Call, stop: Stop): string {
  const tool = JSON.stringify(call.name);
  const isBuiltin = createBuiltinTools(".", {}).some((builtin) => builtin.name === call.name);
  const standIn = `
// Stands in for the real tool, which the test does not load.
const tool: ExtensionFactory = (pi) =>
  pi.registerTool({
    name: ${tool},
    label: ${tool},
    description: "Does nothing.",
    parameters: { type: "object" },
    execute: async () => ({ content: [], details: undefined }),
  });
`;
  const settings = isBuiltin && !KIT_TOOLS.includes(call.name) ? `, settings: { defaultTools: [${tool}] }` : "";
  return `${isBuiltin ? "" : `import type { ExtensionFactory } from "@earendil-works/pi-coding-agent";\n`}\
import { startChat } from "pier/testing";
import { expect, test } from "vitest";

const guard = new URL("../extensions/${name}.ts", import.meta.url);
${isBuiltin ? "" : standIn}
test(${JSON.stringify(sentence)}, async () => {
  await using chat = await startChat({ extensions: [guard${isBuiltin ? "" : ", tool"}]${settings} });
${stop === "ask" ? "  chat.ui.answer(undefined); // The user dismisses the question.\n" : ""}
  const call = await chat.call(${tool}, ${JSON.stringify(call.input, undefined, 2).replaceAll("\n", "\n  ")});

  expect(call.outcome).toBe("blocked");
}, 30_000);
`;
}

/** Writes all of them or none, and over nothing. */
export async function createFiles(files: readonly GuardFile[]): Promise<void> {
  const created: string[] = [];
  try {
    for (const { path, text } of files) {
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, text, { flag: "wx" });
      created.push(path);
    }
  } catch (error) {
    await Promise.all(created.map((path) => rm(path)));
    throw error;
  }
}

/** Gives those of the rules that the settings file did not have. */
export async function addRules(path: string, rules: readonly string[]): Promise<string[]> {
  let added: string[] = [];
  await updateJsonFile(path, ({ approvals = {} }) => {
    const { deny = [] } = isJsonObject(approvals) ? approvals : { deny: approvals };
    if (!isJsonObject(approvals) || !Array.isArray(deny))
      throw new FileError(path, `“approvals” must be like { "deny": [ … ] }`);
    added = rules.filter((rule) => !deny.includes(rule));
    return added.map((value) => ({ path: ["approvals", "deny", -1], value }));
  });
  return added;
}
