import { type Static, Type } from "typebox";
import type { EditOperations, EditToolDetails, EditToolOptions } from "../api/index.ts";
import { counted } from "../base/numbers.ts";
import { repairArguments } from "./arguments/repair.ts";
import { type BuiltinTool, defineBuiltin } from "./builtin.ts";
import { changeFile } from "./change-file.ts";
import { decode, encodingToKeep } from "./encoding.ts";
import type { FileAccess } from "./environment.ts";
import { isNotebook } from "./formats/notebooks.ts";
import { describeMissing } from "./near-paths.ts";
import { resolveToolPath } from "./paths.ts";
import { textResult } from "./result.ts";
import { truncateHead } from "./truncate.ts";

const REINDENTED = "oldText was indented unlike the file, so newText was shifted to match. Check that this is right:";
const SHOWN = { maxLines: 20, maxBytes: 1000 };

const parameters = Type.Object({
  path: Type.String({ description: "Relative to the working folder" }),
  edits: Type.Array(
    Type.Object({
      oldText: Type.String({ description: "Copied from the file. Unique, unless replaceAll is set" }),
      newText: Type.String({ description: "What takes its place" }),
      replaceAll: Type.Optional(Type.Boolean({ description: "Replace every occurrence" })),
    }),
    { description: "Each is looked up in the file as it is before the call, so they must not overlap" },
  ),
});

export function createEditToolDefinition(
  cwd: string,
  { operations }: EditToolOptions = {},
): BuiltinTool<typeof parameters, EditToolDetails | undefined> {
  return defineBuiltin<typeof parameters, EditToolDetails | undefined>({
    name: "edit",
    description: "Replace pieces of text in one existing file. Either all the replacements are made or none.",
    promptSnippet: "Replace pieces of text in a file",
    promptGuidelines: [
      "Change existing files with edit, and put all your changes to a file into one call.",
      "Give each oldText just enough lines to be unique.",
    ],
    parameters,
    // For extensions that run the tool themselves. Whoever calls this validates what it returns.
    prepareArguments: (args) => repairArguments(parameters, args) as Static<typeof parameters>,
    operations,
    async run({ path, edits }, call) {
      const files = operations ? filesThrough(operations) : call.files;
      const file = resolveToolPath(cwd, path);
      let summary = "";
      const { before = "", after } = await changeFile(file, { ...call, files }, async (text) => {
        if (text === undefined) throw new Error(`${await describeMissing(cwd, file)}\nTo create a file, use write.`);
        if (isNotebook(file)) {
          const { editCells } = await import("./formats/edit-cells.ts");
          const edited = await editCells(path, text, edits, call.signal);
          if (edited) {
            summary = `Edited ${path}. ${edited.summary}`;
            return edited.result;
          }
        }
        const { applyReplacements } = await import("./edit/replacements.ts");
        const { result, count, lines, reindented } = applyReplacements(text, edits);
        summary = `Made ${counted(count, "replacement")} in ${path}, at ${lines}.`;
        if (reindented !== undefined) summary += `\n${REINDENTED}\n${truncateHead(reindented, SHOWN).content}`;
        return result;
      });
      call.memory?.changed(file, after, before);
      const { describeEdit } = await import("./diff.ts");
      return textResult(summary, describeEdit(path, before, after));
    },
  });
}

function filesThrough(operations: EditOperations): FileAccess {
  let mark = "";
  return {
    async read(path) {
      await operations.access(path);
      const bytes = await operations.readFile(path);
      const { name, hasMark } = encodingToKeep(path, bytes);
      if (name !== "utf-8") throw new Error(`${path} is not UTF-8, the only encoding that can be written here.`);
      mark = hasMark ? "\uFEFF" : "";
      return { text: decode(path, bytes) };
    },
    write: (path, text) => operations.writeFile(path, mark + text),
  };
}
