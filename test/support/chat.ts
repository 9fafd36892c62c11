import type { Frame, Locator } from "playwright-core";
import { FOCUS_COMPOSER } from "../../src/protocol/chat.ts";
import type { Workbench } from "./workbench.ts";

const COMPOSER = '[data-composer] textarea[aria-label^="Message"]';

/** Runs in a page. */
function markUntilSignal([composer]: Element[], signal: string): void {
  composer?.setAttribute("data-awaited", "");
  addEventListener("message", ({ data }: MessageEvent<{ name?: string }[]>) => {
    if (Array.isArray(data) && data.some(({ name }) => name === signal)) composer?.removeAttribute("data-awaited");
  });
}

/** Runs in a page, in one go: real keys go astray while VS Code is handing the focus to a webview. */
async function typeAndEnter(composer: HTMLTextAreaElement, text: string): Promise<void> {
  composer.focus();
  composer.select();
  document.execCommand("insertText", false, text);
  // React draws what was typed in a microtask.
  await Promise.resolve();
  composer.dispatchEvent(
    new KeyboardEvent("keydown", { key: "Enter", code: "Enter", bubbles: true, cancelable: true }),
  );
}

/** A chat's webview. */
export class Chat {
  readonly composer: Locator;
  readonly transcript: Locator;

  constructor(readonly frame: Frame) {
    this.composer = frame.locator(COMPOSER);
    this.transcript = frame.getByRole("log");
  }

  /** Runs "Pier: Open Chat" to its end, or it would take the keyboard from the test's next step. Open it again after a reload. */
  static async open(workbench: Workbench): Promise<Chat> {
    await Promise.allSettled(
      workbench.webviews.map((frame) => frame.locator(COMPOSER).evaluateAll(markUntilSignal, FOCUS_COMPOSER.name)),
    );
    await workbench.runCommand("Pier: Open Chat");
    return new Chat(await workbench.webview(`main[aria-busy=false] ${COMPOSER}:not([data-awaited])`));
  }

  async send(text: string): Promise<void> {
    // With the space, Enter sends a slash command where it would have accepted a completion.
    const typed = /^\/\S+$/.test(text) ? `${text} ` : text;
    await this.composer.waitFor();
    await this.composer.evaluate(typeAndEnter, typed);
  }

  /** Waits until the text shows anywhere in the chat. */
  sees(text: string | RegExp): Promise<void> {
    return this.frame.getByText(text).filter({ visible: true }).first().waitFor();
  }

  /** Waits until the agent has nothing to do. */
  idle(): Promise<void> {
    return this.frame.locator("main[data-phase=idle]").waitFor();
  }

  hasKeyboard(): Promise<boolean> {
    return this.composer.evaluate((field) => document.hasFocus() && field.matches(":focus"));
  }

  button(name: string | RegExp): Locator {
    return this.frame.getByRole("button", { name });
  }
}
