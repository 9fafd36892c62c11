import { expect, test } from "vitest";
import { parseLine } from "../../../src/webview/surfaces/ansi.ts";

test.each([
  ["1;31", { bold: true, foreground: "var(--ansi-1)" }],
  ["94;103", { foreground: "var(--ansi-12)", background: "var(--ansi-11)" }],
  ["38;5;196;48;5;232", { foreground: "rgb(255 0 0)", background: "rgb(8 8 8)" }],
  ["38;2;1;2;3;4", { foreground: "rgb(1 2 3)", underline: true }],
  ["38:2::1:2:3", { foreground: "rgb(1 2 3)" }],
  ["58;5;1", {}],
  ["1;2;31;22;39", {}],
  ["7;0", {}],
])("the codes %s give %j", (codes, style) => {
  expect(parseLine(`\x1b[${codes}mtext`)).toEqual([{ text: "text", ...style }]);
});

test("only links to the web are links", () => {
  const link = (target: string) => `\x1b]8;;${target}\x1b\\text\x1b]8;;\x07`;
  const runs = parseLine(`${link("https://example.com/")} ${link("command:pier.stop")}`);
  expect(runs.map((run) => run.link)).toEqual(["https://example.com/", undefined, undefined]);
});
