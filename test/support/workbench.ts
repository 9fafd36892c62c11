import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Frame, Locator, Page } from "playwright-core";
import { expect, vi } from "vitest";
import { packageRoot } from "../../src/base/assets.ts";
import { REACTION_MS } from "../../src/protocol/cards.ts";

const THEMES = { light: "Light Modern", "high-contrast": "Dark High Contrast", dark: "Dark Modern" };
const THEME_CLASSES = { light: "vs", "high-contrast": "hc-black", dark: "vs-dark" };

/**
 * Runs in the page. A webview or a terminal may take the focus late, which would swallow a real F1 or close the palette.
 * So the key goes straight to the workbench, and the palette does not hear that it lost the focus. Nor does it hear keys
 * pressed in a webview, which VS Code repeats on the window a moment later: an earlier Enter would run a command.
 */
function openPalette(): void {
  const held = new AbortController();
  const options = { capture: true, signal: held.signal };
  const withhold = (event: Event) => {
    if (event.target instanceof Element && event.target.closest(".quick-input-widget")) event.stopPropagation();
  };
  for (const type of ["blur", "focusout"]) addEventListener(type, withhold, options);
  // No listener can come before the workbench's own, so these are held back where they are dispatched.
  window.dispatchEvent = (event) => {
    const isOpen = !held.signal.aborted && document.querySelector(".quick-input-widget")?.checkVisibility();
    return (isOpen && event instanceof KeyboardEvent) || EventTarget.prototype.dispatchEvent.call(window, event);
  };
  addEventListener("click", () => held.abort(), options);
  const f1 = new KeyboardEvent("keydown", { key: "F1", code: "F1", keyCode: 112, bubbles: true });
  document.querySelector(".monaco-workbench")?.dispatchEvent(f1);
}

/** Runs in the page. Unlike `fill`, it does not depend on where the focus is. */
function search(input: HTMLInputElement, text: string): void {
  input.value = text;
  input.dispatchEvent(new Event("input"));
}

/** A VS Code window, driven as a user would. */
export class Workbench {
  /** The modal dialog. */
  readonly dialog: Locator;
  readonly quickInput: Locator;
  readonly quickRows: Locator;
  readonly statusBar: Locator;
  readonly notifications: Locator;

  constructor(
    readonly page: Page,
    private readonly url: string,
    private readonly stateDir?: string,
  ) {
    this.dialog = page.locator(".monaco-dialog-box");
    this.quickInput = page.locator(".quick-input-widget .quick-input-box input");
    this.quickRows = page.locator(".quick-input-widget .quick-input-list .monaco-list-row");
    this.statusBar = page.locator(".monaco-workbench .part.statusbar");
    this.notifications = page.locator(".notification-list-item");
  }

  /** Opens a folder, or without one an empty window. */
  async open(folder?: string): Promise<void> {
    await this.page.goto(`${this.url}?${folder ? `folder=${encodeURIComponent(folder)}` : "ew=true"}`);
    await this.#ready();
  }

  /** Adds a second folder to the window, which loads again. */
  async addFolder(folder: string): Promise<void> {
    await this.runCommand("Workspaces: Add Folder to Workspace...");
    await this.#quickRow("..").waitFor();
    await this.quickInput.fill(`${folder}/`);
    await this.#quickRow(basename(folder)).waitFor({ state: "detached" });
    await Promise.all([this.page.waitForEvent("load"), this.quickInput.press("Enter")]);
    // VS Code can miss the folders of a remote workspace until it has cached its file, so the window loads once more.
    const cache = join(this.stateDir!, "data/User/caches/CachedConfigurations/workspaces");
    const cached = () => readdirSync(cache).map((id) => readFileSync(join(cache, id, "workspace.json"), "utf8"));
    await expect.poll(cached, { timeout: 30_000 }).toContainEqual(expect.stringContaining(basename(folder)));
    await this.#ready();
    await this.reload();
    await this.page.getByRole("treeitem", { name: basename(folder) }).waitFor();
  }

  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent("load"), this.runCommand("Developer: Reload Window")]);
    await this.#ready();
  }

  /** Runs a command by its whole label, "Category: Title". */
  async runCommand(label: string): Promise<void> {
    await (await this.findCommand(label)).click();
  }

  /** Brings a command's row up in the palette, once VS Code offers the command. */
  async findCommand(label: string): Promise<Locator> {
    // Until the label is highlighted, the rows are those of the unfiltered list, and are about to move.
    const row = this.#quickRow(label).filter({ has: this.page.locator(".highlight") });
    await this.quickOpen(`>${label}`);
    const isListed = async () => {
      if (await row.isVisible()) return true;
      // The list is made anew only when the text changes.
      await this.quickInput.evaluate(
        search,
        `>${label}${(await this.quickInput.inputValue()).endsWith(" ") ? "" : " "}`,
      );
      return false;
    };
    await expect.poll(isListed, { timeout: 30_000, interval: 200, message: `“${label}” in the palette` }).toBe(true);
    return row;
  }

  /** Opens Quick Open with a text. It stays open until the next click, wherever the focus goes meanwhile. */
  async quickOpen(text: string): Promise<void> {
    await this.page.evaluate(openPalette);
    await this.quickInput.waitFor();
    await this.quickInput.evaluate(search, text);
  }

  /** Picks a row of the open QuickPick by its whole label. */
  pick(label: string): Promise<void> {
    return this.#quickRow(label).click();
  }

  /** Presses a button of the modal dialog, after the moment in which an approval takes a click for a stray one. */
  async answer(name: string | RegExp): Promise<void> {
    const button = this.dialog.getByRole("button", { name, exact: true });
    await button.waitFor();
    await this.page.waitForTimeout(REACTION_MS);
    await button.click();
  }

  /** Presses Trust in the Workspace Trust editor, which must be open, and closes it. */
  async grantTrust(): Promise<void> {
    const editor = this.page.locator(".workspace-trust-editor");
    await editor.locator(".monaco-button").getByText("Trust", { exact: true }).click();
    await editor.getByText("You trust this folder").waitFor();
    await this.page.locator('.monaco-modal-editor-block [aria-label^="Close"]').first().click();
  }

  /** Webview frames are outside their view's DOM and all have the same address. */
  get webviews(): Frame[] {
    return this.page.frames().filter((frame) => frame.parentFrame()?.parentFrame());
  }

  /** The webview whose document matches `selector`. Ask again after it was hidden or reloaded. */
  webview(selector: string): Promise<Frame> {
    const find = async () => {
      for (const frame of this.webviews) {
        if ((await frame.locator(selector).count()) === 0) continue;
        if ((await (await frame.frameElement()).getAttribute("id")) === "active-frame") return frame;
      }
      throw new Error(`No webview has ${selector}`);
    };
    return vi.waitFor(find, { timeout: 30_000, interval: 20 });
  }

  /** Waits until the window, and a webview if one is given, has taken the theme on. */
  async setTheme(theme: keyof typeof THEMES, webview?: Frame): Promise<void> {
    await this.runCommand("Preferences: Color Theme");
    await this.quickInput.fill(THEMES[theme]);
    await this.pick(THEMES[theme]);
    await this.page.locator(`.monaco-workbench.${THEME_CLASSES[theme]}`).waitFor();
    await webview?.locator(`body.vscode-${theme}`).waitFor();
  }

  /** Saves `test-results/<name>.png`. */
  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: join(packageRoot, "test-results", `${name.replace(/\W+/g, "-")}.png`) });
  }

  #quickRow(label: string): Locator {
    // Not `getByText`, which would take the highlighted part of a longer label.
    const whole = new RegExp(`^\\s*${label.replace(/\W/g, "\\$&")}\\s*$`);
    return this.quickRows.filter({ has: this.page.locator(".label-name", { hasText: whole }) }).first();
  }

  #ready(): Promise<void> {
    return this.statusBar.locator(".statusbar-item").first().waitFor({ timeout: 60_000 });
  }
}
