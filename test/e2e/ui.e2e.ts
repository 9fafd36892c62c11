/** The parts of `ctx.ui` that pi's examples do not reach. */
import { describe, expect } from "vitest";
import { Chat } from "../support/chat.ts";
import { editorTest } from "../support/editor-test.ts";
import { Screen, useExtensions } from "../support/extension-ui.ts";
import { Hold } from "../support/model-server.ts";
import { themeFile } from "../support/theme-file.ts";

const test = editorTest({
  files: { "notes.txt": "notes" },
  agentFiles: { "themes/coral.json": themeFile("coral", { accent: "#ff7f50" }) },
});

/** An extension's file. `command(name, handler)` registers a slash command whose handler is given `ui`. */
const extension = (body: string) => `
  import { Input, isKeyRelease, parseKey, Text } from "@earendil-works/pi-tui";
  export default (pi) => {
    const command = (name, run) => pi.registerCommand(name, { handler: (args, ctx) => run(ctx.ui, args) });
    const lines = (render, more) => ({ render, invalidate() {}, ...more });
    ${body}
  }`;

/** A screen that lists what it hears, and never ends by itself. */
const KEYS = extension(`
  command("keys", async (ui) => {
    const heard = [];
    const describe = (data) => (parseKey(data) ?? JSON.stringify(data)) + (isKeyRelease(data) ? " up" : "");
    const screen = lines((width) => ["width " + width, ...heard], { wantsKeyRelease: true, handleInput: (data) => heard.push(describe(data)) });
    ui.notify("Result: " + (await ui.custom(() => screen)));
  });`);

const TAB = "body[data-pier=screen] .xterm";

describe("custom()", () => {
  test("hears modifiers, releases, pastes and composed text", async ({ project, chat, workbench }) => {
    await useExtensions(project, chat, { "keys.ts": KEYS });
    await chat.send("/keys");
    const screen = new Screen(chat.frame);
    await screen.press("a", "Shift+Enter", "Control+b", "Alt+ArrowLeft");
    await screen.shows(
      /^width \d+\na\na up\nshift\+enter\nshift\+enter up\nctrl\+b\nctrl\+b up\nalt\+left\nalt\+left up$/,
    );

    await workbench.page.evaluate(() => navigator.clipboard.writeText("pasted"));
    await screen.press("Control+v");
    await screen.shows(String.raw`"\u001b[200~pasted\u001b[201~"`);

    const session = await workbench.page.context().newCDPSession(workbench.page);
    await session.send("Input.imeSetComposition", { text: "にほ", selectionStart: 2, selectionEnd: 2 });
    await session.send("Input.insertText", { text: "日本" });
    await screen.shows(/"日本"$/);
    expect(await screen.text()).not.toContain("にほ");

    await screen.press("Shift+Escape");
    await chat.sees("Result: undefined");
    await chat.composer.and(chat.frame.locator(":focus")).waitFor();
  });

  test("moves to a tab and back, outlives its page, and ends with its tab", async ({ project, chat, workbench }) => {
    await useExtensions(project, chat, { "keys.ts": KEYS });
    await chat.send("/keys");
    const inChat = new Screen(chat.frame);
    await inChat.press("x");
    await inChat.shows(/width \d\d\nx/);
    const narrow = await inChat.text();

    await chat.button("Open in the editor area").click();
    let inTab = new Screen(await workbench.webview(TAB));
    await inTab.shows(/width \d+\nx/);
    expect(await inTab.text()).not.toBe(narrow);

    await workbench.page.getByRole("treeitem", { name: "notes.txt" }).click();
    await expect.poll(() => inTab.frame.isDetached()).toBe(true);
    await chat.button("Show its tab").click();
    inTab = new Screen(await workbench.webview(TAB));
    await inTab.press("y");
    await inTab.shows(/x\nx up\ny/);

    await inTab.frame.getByRole("button", { name: "Move into the chat" }).click();
    await inChat.press("z");
    await inChat.shows(/y up\nz/);

    await chat.button("Open in the editor area").click();
    await workbench.webview(TAB);
    await workbench.runCommand("View: Close All Editors");
    await chat.sees("Result: undefined");
  });

  test("that a run waits for says so, and ends with Stop", async ({ project, chat, model }) => {
    const waits = extension(`pi.on("turn_start", async (_, { ui }) => {
      await ui.custom(() => new Text("Pick one"), { blocked: { kind: "question", message: "Pick" } });
    });`);
    await useExtensions(project, chat, { "waits.ts": waits });
    await chat.send("go");
    const screen = new Screen(chat.frame);
    await screen.shows("Pick one");
    await chat.frame.locator("main[data-phase=waiting]").waitFor();
    const asked = model.requests.length;
    await chat.button("Stop").click();
    await screen.closed();
    await chat.idle();
    expect(model.requests).toHaveLength(asked);
  });
});

describe("the composer", () => {
  test("lets listeners consume and change keys", async ({ project, chat, workbench }) => {
    const filter = extension(`pi.on("session_start", (_, { ui }) => {
      ui.onTerminalInput((data) => (data === "x" ? { consume: true } : data === "o" ? { data: "0" } : undefined));
    });`);
    await useExtensions(project, chat, { "filter.ts": filter });
    await chat.composer.pressSequentially("boxes");
    for (const key of ["ArrowLeft", "Backspace", "!"]) await workbench.page.keyboard.press(key);
    await expect.poll(() => chat.composer.inputValue()).toBe("b0!s");
  });

  test("takes pastes and suggestions, and gives its text", async ({ project, chat }) => {
    const issues = extension(`
      pi.registerShortcut("ctrl+alt+i", { handler: ({ ui }) => ui.pasteToEditor("<" + ui.getEditorText().length + ">") });
      pi.on("session_start", (_, { ui }) => ui.addAutocompleteProvider((below) => ({
        triggerCharacters: ["#"],
        getSuggestions: async (all, ...rest) =>
          all[0].endsWith("#") ? { prefix: "#", items: [{ value: "#42", label: "#42 Fix the tide" }] } : below.getSuggestions(all, ...rest),
        applyCompletion: (...args) => below.applyCompletion(...args),
      })));`);
    await useExtensions(project, chat, { "issues.ts": issues });
    await chat.composer.pressSequentially("see #");
    await chat.frame.getByRole("option", { name: "#42 Fix the tide" }).waitFor();
    await chat.composer.press("Tab");
    await chat.composer.press("Home");
    await chat.composer.press("Control+Alt+i");
    await expect.poll(() => chat.composer.inputValue()).toBe("<7>see #42");
  });
});

test("input and editor are cards, and the editor opens in a tab", async ({ project, chat, workbench }) => {
  const asks = extension(`
    for (const type of ["ui_prompt_start", "ui_prompt_end"]) pi.on(type, ({ kind }, { ui }) => ui.setStatus("prompt", type + " " + kind));
    command("ask", async (ui) => ui.notify("Got " + (await ui.editor("Edit it", await ui.input("Name?")))));`);
  await useExtensions(project, chat, { "asks.ts": asks });
  await chat.send("/ask");
  await workbench.statusBar.getByText("ui_prompt_start input").waitFor();
  await chat.frame.getByRole("textbox", { name: "Name?" }).fill("pier");
  await workbench.page.keyboard.press("Enter");
  await chat.button("Open in Editor").click();
  await workbench.page.locator(".monaco-editor.focused").getByText("pier").waitFor();
  await workbench.page.keyboard.type("old ");
  await expect.poll(() => chat.frame.getByRole("textbox", { name: "Edit it" }).inputValue()).toBe("old pier");
  await workbench.screenshot("ui editor");
  await chat.button("Submit").click();
  await chat.sees("Got old pier");
  await workbench.statusBar.getByText("ui_prompt_end editor").waitFor();
  await workbench.page.getByRole("tab", { name: "answer.md" }).waitFor({ state: "detached" });
});

test("the working line, Markdown and any tool can be redrawn", async ({ project, chat, model, workbench }) => {
  const looks = extension(`
    pi.registerMarkdownTransformer((markdown, { messageType }) => markdown.replaceAll("-->", "→ " + messageType));
    pi.registerToolRenderer((name, next) => name !== "read" ? next() : { renderShell: "self", renderCall: (args) => new Text("peek " + args.path, 0, 0) });
    pi.on("session_start", (_, { ui }) => {
      ui.setWorkingMessage("Hauling nets");
      ui.setWorkingIndicator({ frames: ["~~"] });
    });`);
  await useExtensions(project, chat, { "looks.ts": looks });
  const hold = new Hold();
  model.reply(
    [
      ["read", { path: "notes.txt" }],
      ["ls", {}],
    ],
    { text: ["a --> b", hold] },
  );
  await chat.send("c --> d");
  await chat.frame.getByRole("status").filter({ hasText: "~~Hauling nets" }).waitFor();
  await chat.sees("a → assistant b");
  await chat.sees("c → user d");
  hold.release();
  await chat.idle();
  expect(JSON.stringify(model.requests.at(-1))).toContain("c --> d");
  await chat.frame.locator("[data-tool=ls]").waitFor();

  await workbench.reload();
  const resumed = await Chat.open(workbench);
  await resumed.frame.locator("[data-drawn=read]:not([data-shell])").getByText("peek notes.txt").waitFor();
  await resumed.sees("a → assistant b");
});

test("colours follow VS Code's theme, or a theme file", async ({ project, chat, workbench }) => {
  const themed = extension(`
    pi.on("session_start", (_, { ui }) => ui.setWidget("w", (_tui, theme) => lines(() => [theme.fg("accent", "on " + theme.appearance)])));
    command("coral", (ui) => ui.setTheme("coral"));`);
  await useExtensions(project, chat, { "themed.ts": themed });
  const colorOf = (text: string) => chat.frame.getByText(text).evaluate((span) => getComputedStyle(span).color);
  const light = await colorOf("on light");
  await workbench.runCommand("Preferences: Toggle between Light/Dark Themes");
  expect(await colorOf("on dark")).not.toBe(light);
  await chat.send("/coral");
  await expect.poll(() => colorOf("on dark")).toBe("rgb(255, 127, 80)");
});

test("a faulty component costs its own area, and reload clears them all", async ({ project, chat, workbench }) => {
  const widget = (render: string) =>
    extension(`command("NAME", (ui) => ui.setWidget("NAME", (tui) => lines(${render})));`);
  const faults = {
    throws: `() => { throw new Error("no lines today"); }`,
    floods: `() => Array.from({ length: 10000 }, (_, n) => "line " + n)`,
    loops: `() => (tui.requestRender(true), ["spinning"])`,
    behaves: `() => ["all is well"]`,
  };
  const files = Object.entries(faults).map(
    ([name, render]) => [`${name}.ts`, widget(render).replaceAll("NAME", name)] as const,
  );
  await useExtensions(project, chat, { ...Object.fromEntries(files), "keys.ts": KEYS });
  for (const name of Object.keys(faults)) await chat.send(`/${name}`);
  await chat.sees(/Extension throws failed .*no lines today/);
  await chat.sees(/Extension floods failed .*10,000 lines/);
  await chat.sees(/Extension loops failed .*in a loop/);
  await chat.sees("all is well");
  await chat.send("/keys");
  await new Screen(chat.frame).shows("width");
  await workbench.screenshot("ui faults");
  const box = await chat.composer.boundingBox();
  expect(box && box.y + box.height).toBeLessThan(900);

  await workbench.runCommand("Pier: Reload Extensions and Settings");
  await expect.poll(() => chat.frame.locator(".area, .screen").count()).toBe(0);
  await chat.idle();
  expect(await chat.transcript.innerText()).not.toContain("Extension keys failed");
});
