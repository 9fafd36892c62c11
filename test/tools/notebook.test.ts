import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isUserMessage } from "../../src/history/branches.ts";
import { diskFiles } from "../../src/tools/disk-files.ts";
import { editNotebook } from "../../src/tools/formats/converter/notebook-edit.ts";
import { readNotebook } from "../../src/tools/formats/converter/notebook-read.ts";
import { picture } from "../images/pictures.ts";
import { codeCell, markdownCell, notebook, plot, printed } from "../support/documents.ts";
import type { ToolCall } from "../support/model-server.ts";
import { startChat } from "../vscode/start-chat.ts";
import { workspace } from "./workspace.ts";

const ALL = { first: 1, last: Infinity, maxBytes: Infinity };
const TITLE = markdownCell("a", "# Sales");
const SUM = codeCell("b", 'total = 1\nprint("total", total)', printed("total 1\n"));
const LAST = codeCell("c", "done()");
const CELLS = [TITLE, SUM, LAST];
const path = "n.ipynb";

describe("read", () => {
  test("gives cells, outputs cut short and plots as images", async () => {
    const error = { output_type: "error", ename: "E", evalue: "v", traceback: ["\x1b[31mKeyError\x1b[0m: 'x'"] };
    const log = printed(`1%\r100%\n${"line\n".repeat(500)}`);
    const plots = [plot(picture("png", 4, 4)), plot(Buffer.from("no picture"))];
    const { call } = workspace({ [path]: `\uFEFF${notebook([TITLE, codeCell("b", "run()", log, error, ...plots)])}` });
    const { text, content } = await call("read", { path });
    expect(text).toMatch(
      /^# %% \[cell 1: markdown\]\n# Sales\n# %% \[cell 2: code\]\nrun\(\)\n# %% \[output\]\n100%\n(line\n){9}\[\d+ characters are left out.\]\n(line\n){9}KeyError: 'x'\n\[Image 1\]\n\[Image 2\]\n.*Image 2 cannot be shown/s,
    );
    expect(content[1]).toMatchObject({ type: "image", mimeType: "image/png" });
  });

  test("goes by cells, and leaves further plots for the next call", async () => {
    const cells = Array.from({ length: 12 }, (_, id) => codeCell(`${id}`, "show()", plot(Buffer.from("png"))));
    expect(await readNotebook(notebook(cells), { ...ALL, first: 2 })).toMatchObject({ last: 9, plots: { length: 8 } });
  });

  test.for([
    ['{"cells": [', /is a damaged notebook: .*JSON/],
    ['{\n<<<<<<< HEAD\n"cells": []}', /merge conflict/],
    ['{"cells": [{"cell_type": "code", "source": 1}]}', /cells.0.source is missing or of the wrong type/],
    ['{"worksheets": []}', /format 3/],
  ] as const)("refuses %j", async ([text, message]) => {
    await expect(readNotebook(text, ALL)).rejects.toThrow(message);
  });
});

describe("edit", () => {
  const withNewId = (text = "") => text.replace(/"[\da-f]{8}"/, '"new"');
  const edited = (text: string, oldText: string, newText: string, replaceAll = false) => {
    const outcome = editNotebook(text, [{ oldText, newText, replaceAll }]);
    if (!outcome || "misfit" in outcome) throw new Error(outcome?.misfit);
    return withNewId(outcome.result);
  };
  const SHOWN = '# %% [cell 2: code]\ntotal = 1\nprint("total", total)';
  const withSource = (...source: string[]) => [TITLE, { ...SUM, source }, LAST];
  const NEW = codeCell("new", "x\ny");

  // prettier-ignore
  describe.for<[string, string, string, object[]]>([
    ["lines with quotes", '1\nprint("total"', '2\nshow("sum"', withSource("total = 2\n", 'show("sum", total)')],
    ["text that runs into an output", "total)\n# %% [output]\ntotal 1", "2)\n# %% [output]\ntotal 2", withSource("total = 1\n", 'print("total", 2)')],
    ["a cell added at the end", "done()", "done()\n\n# %% [new: code]\nx\ny\n", [...CELLS, NEW]],
    ["a cell added at the top", "# %% [cell 1", "# %% [new: code]\nx\ny\n# %% [cell 1", [NEW, ...CELLS]],
    ["a cell added with renumbering", "# %% [cell 2: code]", "# %% [cell 2: code]\nx\ny\n# %% [cell 3: code]", [TITLE, NEW, SUM, LAST]],
    ["a cell removed", SHOWN, "", [TITLE, LAST]],
    ["a cell removed with its output", `${SHOWN}\n# %% [output]\ntotal 1\n`, "", [TITLE, LAST]],
    ["another type", "[cell 3: code]", "[cell 3: markdown]", [TITLE, SUM, markdownCell("c", "done()")]],
  ])("%s", ([, oldText, newText, cells]) => {
    // What `JSON.parse` and `JSON.stringify` would not bring back.
    const quirks = (text: string) => text.replace('"python3"', "[12345678901234567890, 1.0, 1e-07]").replace("Sales", "S\\u0061les");
    test.for<[string, (cells: object[]) => string]>([
      ["as Jupyter saves", (cells) => notebook(cells)],
      ["with tabs and CRLF", (cells) => notebook(cells, "\t").replaceAll("\n", "\r\n")],
      ["on one line", (cells) => notebook(cells, 0).trim()],
    ])("%s", ([, save]) => {
      expect(edited(quirks(save(CELLS)), oldText, newText)).toBe(quirks(save(cells)));
    });
  });

  test("replaceAll leaves outputs alone, and a source that is one string stays one", () => {
    const saved = (source: string) => notebook([{ ...SUM, source }]);
    expect(edited(saved("total\ntotal"), "total", "sum", true)).toBe(saved("sum\nsum"));
  });

  test("a notebook without cells can be given some", () => {
    expect(edited(notebook([]), "", "# %% [new: code]\nx\ny")).toBe(notebook([NEW]));
  });

  test.for([
    ["total 1", "total 2", /not their outputs/],
    ["# Sales\n", "# Costs", /line to itself/],
    ["# %% [cell 1: markdown]\n", "", /above the first/],
    ["3: code", "3: python", /code, markdown or raw/],
    ["done()", "done()\n# %% [markdown]\nText", /a new cell's marker is/],
    ["done()", "done()\n# %% [new]\nx", /a new cell's marker is/],
  ] as const)("%j to %j is refused", ([oldText, newText, message]) => {
    expect(() => edited(notebook(CELLS), oldText, newText)).toThrow(message);
  });

  test.for([
    ["twice in a cell", 'a["python3"] + b["python3"]', '"python3"'],
    ["twice in a cell, with its key", '{"name": "python3"}, {"name": "python3"}', '"name": "python3"'],
    ["in no cell", "x", '"metadata"'],
  ] as const)("a string that is %s does not hit the JSON", ([, source, oldText]) => {
    expect(editNotebook(notebook([codeCell("a", source)]), [{ oldText, newText: '"x"' }])).toHaveProperty("misfit");
  });

  test("pasted pictures stay when a cell turns raw", () => {
    const cell = { attachments: { "a.png": { "image/png": "AA==" } }, ...TITLE };
    expect(edited(notebook([cell]), "1: markdown", "1: raw")).toBe(notebook([{ ...cell, cell_type: "raw" }]));
  });

  test("whatever the other cells hold, they stay", () => {
    const piece = fc.constantFrom(
      "\n",
      "\r\n",
      "\r",
      " ",
      "\\",
      '"',
      "é",
      "# %% [output]",
      "# %% [cell 1: code]",
      "# %%",
    );
    const source = fc.array(piece).map((pieces) => pieces.join(""));
    const stays = fc.property(source, source, (above, below) => {
      const saved = (middle: string) => notebook([codeCell("a", above), codeCell("b", middle), codeCell("c", below)]);
      expect(edited(saved("before"), "before", "after")).toBe(saved("after"));
    });
    fc.assert(stays, { seed: 1, numRuns: 300 });
  });

  test("the tool has the JSON approved, and still takes an edit that is meant for the JSON", async () => {
    const { call, read, actions } = workspace({ [path]: `\uFEFF${notebook(CELLS)}` });
    const { text } = await call("edit", { path, oldText: "total = 1\nprint", newText: "total = 2\nprint" });
    const after = notebook(CELLS).replace("total = 1", "total = 2");
    expect(text).toBe("Edited n.ipynb. Changed cell 2. The outputs are still those of the last run.");
    expect(actions).toMatchObject([{ kind: "write", after }]);
    await call("edit", { path, oldText: '"name": "python3"', newText: '"name": "venv"' });
    expect(read(path)).toBe(`\uFEFF${after.replace("python3", "venv")}`);
  });

  test("a damaged notebook can be fixed, and a sound one cannot be damaged", async () => {
    const { call, read } = workspace({ [path]: '{"cells": [,]}' });
    await call("edit", { path, oldText: ",", newText: "" });
    await expect(call("write", { path, content: SHOWN })).rejects.toThrow("would not be valid JSON");
    await expect(call("edit", { path, oldText: '"cells":', newText: '"rows":' })).rejects.toThrow("list of cells");
    expect(read(path)).toBe('{"cells": []}');
  });

  test("a rewind takes it back, and a deny rule keeps it from happening", async () => {
    const files = { [path]: notebook(CELLS), "denied.ipynb": notebook(CELLS) };
    const { chat, changes, model, project, send } = await startChat({ files, rules: { deny: ["read:denied.ipynb"] } });
    const edits = [{ oldText: SHOWN, newText: "" }];
    model.reply(
      Object.keys(files).map((path): ToolCall => ["edit", { path, edits }]),
      "Done",
    );
    await send("Go");
    await changes.settled();
    expect([project.read(path), project.read("denied.ipynb")]).toEqual([notebook([TITLE, LAST]), notebook(CELLS)]);
    const { id, timestamp } = chat.session!.history.getBranch().find(isUserMessage)!;
    await changes.undos.rewind({ entryId: id, time: Date.parse(timestamp) });
    expect(project.read(path)).toBe(notebook(CELLS));
  });

  test("unsaved cells are not written over", async () => {
    const { call } = workspace({ [path]: notebook(CELLS) });
    const files = { ...diskFiles, read: async () => ({ text: notebook(CELLS), lacksUnsaved: true }) };
    await expect(call("edit", { path, oldText: "done", newText: "end" }, { files })).rejects.toThrow(
      "Ask the user to save",
    );
  });
});
