import { join } from "node:path";
import { type Component, Text, type TUI, visibleWidth } from "@earendil-works/pi-tui";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import * as pi from "../../src/compat/drawing.ts";
import { getEditorTheme } from "../../src/terminal/component-themes.ts";
import { plainText } from "../../src/terminal/escape-codes.ts";
import { FrameTui } from "../../src/terminal/frame-tui.ts";
import { loadUserKeys } from "../../src/terminal/key-config.ts";
import { keybindings } from "../../src/terminal/keybindings.ts";
import { defaultTheme } from "../../src/terminal/theme.ts";
import { useFolder } from "../support/project.ts";

const theme = defaultTheme();
const [DOWN, ENTER, ESCAPE] = ["\x1b[B", "\r", "\x1b"];

function useTui(): TUI {
  const tui = new FrameTui({ maxLines: 100, attempt: (run) => run(), onFrame: vi.fn(), onExcess: vi.fn() });
  onTestFinished(() => tui.dispose());
  return tui;
}

function shown(component: Component, width = 40): string[] {
  const lines = component.render(width);
  expect(Math.max(...lines.map(visibleWidth))).toBeLessThanOrEqual(width);
  return lines.map((line) => plainText(line).trim()).filter((line) => /[^─]/.test(line));
}

const press = (component: Component, ...keys: string[]) => keys.forEach((key) => component.handleInput?.(key));

describe("highlighting", () => {
  test("colours each line of a comment by itself, and changes no text", () => {
    const code = "/* a\nb */ const x = '<y>';";
    const lines = pi.highlightCode(code, "typescript");
    expect(lines[0]).toBe(theme.fg("syntaxComment", "/* a"));
    expect(lines[1]).toContain(theme.fg("syntaxKeyword", "const"));
    expect(plainText(lines.join("\n"))).toBe(code);
    expect(pi.highlightCode(code, "no such language").map(plainText)).toEqual(code.split("\n"));
  });

  test.each([
    ["src/App.TSX", "typescript"],
    ["a.b/Dockerfile", "dockerfile"],
    ["constructor", undefined],
  ])("%s is %s", (path, language) => expect(pi.getLanguageFromPath(path)).toBe(language));
});

test("key hints and components follow keybindings.json, and a broken one changes nothing", () => {
  const folder = useFolder({
    "keybindings.json": '{ "app.tools.expand": ["ctrl+e", "f2"], "tui.select.down": "j" }',
    "broken/keybindings.json": '{ "app.tools.expand": 5 }',
  });
  onTestFinished(() => loadUserKeys(join(folder, "none")));
  loadUserKeys(folder);
  expect(() => loadUserKeys(join(folder, "broken"))).toThrow('"app.tools.expand" must be a key');
  expect(plainText(pi.keyHint("app.tools.expand", "to expand"))).toBe("ctrl+e/f2 to expand");
  const onSelect = vi.fn();
  press(new pi.ExtensionSelectorComponent("Pick", ["a", "b"], onSelect, vi.fn()), "j", ENTER);
  expect(onSelect).toHaveBeenCalledWith("b");
});

test("a selector narrows as the user types, and cancels", () => {
  const [onSelect, onCancel] = [vi.fn(), vi.fn()];
  const selector = new pi.ExtensionSelectorComponent("Boat", ["ketch", "sloop", "skiff"], onSelect, onCancel);
  press(selector, "s", DOWN);
  expect(shown(selector).join()).not.toContain("ketch");
  press(selector, ENTER, ESCAPE);
  expect([onSelect.mock.calls, onCancel.mock.calls]).toEqual([[["skiff"]], [[]]]);
});

test("a loader aborts its signal on Escape, unless it cannot be cancelled", () => {
  const aborted = [true, false].map((cancellable) => {
    const loader = new pi.BorderedLoader(useTui(), theme, "Working", { cancellable });
    press(loader, ESCAPE);
    loader.dispose();
    return loader.signal.aborted;
  });
  expect(aborted).toEqual([true, false]);
});

test("a custom editor leaves Ctrl+D to the text while there is any", () => {
  const editor = new pi.CustomEditor(useTui(), getEditorTheme(), keybindings);
  const exit = (editor.onCtrlD = vi.fn());
  press(editor, "a", "\x01", "\x04");
  expect([editor.getText(), exit.mock.calls.length]).toEqual(["", 0]);
  press(editor, "\x04");
  expect(exit).toHaveBeenCalledOnce();
});

test("a sign-in prompt fails when the user cancels", async () => {
  const dialog = new pi.LoginDialogComponent(useTui(), "acme", vi.fn());
  const code = dialog.showPrompt("Code?");
  press(dialog, "7", ENTER);
  expect(await code).toBe("7");
  const next = dialog.showPrompt("Another?");
  press(dialog, ESCAPE);
  await expect(next).rejects.toThrow("cancelled");
});

describe("a tool call", () => {
  const result = (text: string) => ({ content: [{ type: "text" as const, text }], details: undefined });

  test("shows a preview of a built-in tool's output, and all of it once expanded", () => {
    const call = new pi.ToolExecutionComponent("bash", "1", { command: "seq 12" }, {}, undefined, useTui(), ".");
    call.updateResult(result(Array.from({ length: 12 }, (_, n) => n + 1).join("\n")));
    expect(shown(call).slice(0, 3)).toEqual(["$ seq 12", "… 2 more, ctrl+o shows all", "3"]);
    call.setExpanded(true);
    expect(shown(call)).toHaveLength(13);
  });

  test("keeps its renderers' state and last component, and outlives one that throws", () => {
    const renderCall = (
      _args: unknown,
      _theme: unknown,
      context: { state: { n?: number }; lastComponent?: Component },
    ) => {
      context.state.n = (context.state.n ?? 0) + 1;
      return new Text(`call ${context.state.n} ${context.lastComponent ? "again" : "first"}`);
    };
    const renderResult = () => {
      throw new Error("broken");
    };
    const call = new pi.ToolExecutionComponent("mine", "1", {}, {}, { renderCall, renderResult }, useTui(), ".");
    expect(shown(call)).toEqual(["call 1 first"]);
    call.updateResult(result("plain"));
    expect(shown(call)).toEqual(["call 2 again", "plain"]);
  });
});

test("messages draw their Markdown, and thinking can be hidden", () => {
  const content = [
    { type: "thinking", thinking: "hmm" },
    { type: "text", text: "**Yes**" },
  ];
  const reply = new pi.AssistantMessageComponent({ content } as never);
  expect(shown(reply)).toEqual(["hmm", "Yes"]);
  reply.setHideThinkingBlock(true);
  expect(shown(reply)).toEqual(["Thinking…", "Yes"]);
  expect(shown(new pi.UserMessageComponent("`why`"))).toEqual(["why"]);
});
