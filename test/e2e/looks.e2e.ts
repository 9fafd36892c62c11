/** Each state of the chat in each theme, narrow and wide. The pictures go to test-results/looks/. */
import { join } from "node:path";
import { expect } from "vitest";
import { packageRoot } from "../../src/base/assets.ts";
import { seriousViolations } from "../support/accessibility.ts";
import type { Chat } from "../support/chat.ts";
import { editorTest } from "../support/editor-test.ts";
import { Hold } from "../support/model-server.ts";
import type { Workbench } from "../support/workbench.ts";

const CART = `/** The price of a cart, in cents. */
export function total(items, discount = 0) {
  let sum = 0;
  for (const item of items) {
    sum += item.price;
  }
  return Math.round(sum * (1 - discount));
}

export function add(items, product, quantity = 1) {
  const known = items.find(({ id }) => id === product.id);
  if (!known) return [...items, { ...product, quantity }];
  return items.map((item) =>
    item === known ? { ...item, quantity: item.quantity + quantity } : item,
  );
}
`;
const CHECK = `import { total } from "../src/cart.js";
const sum = total([{ price: 250, quantity: 3 }]);
console.log(sum === 750 ? "\\x1b[32m✓\\x1b[0m counts quantities" : \`\\x1b[31m✗\\x1b[0m expected 750, got \${sum}\`);
process.exitCode = sum === 750 ? 0 : 1;
`;
const SUMMARY = `Fixed. \`total\` in src/cart.js:5 ignored each item's **quantity**:

\`\`\`js
// Three mugs at 2.50
total([{ name: "Mug", price: 250, quantity: 3 }]);
\`\`\`

| Cart | Before | After |
| --- | --: | --: |
| Three mugs | 250 | 750 |

`;

const test = editorTest({
  files: { "src/cart.js": CART, "test/cart.js": CHECK, "package.json": '{ "type": "module" }' },
  userSettings: {
    "pier.approvals.style": "inline",
    "pier.approvals.allow": ["node test/cart.js"],
    "window.autoDetectHighContrast": false,
    "editor.minimap.enabled": false,
  },
});

const picture = (name: string) => join(packageRoot, "test-results/looks", `${name}.png`);

async function setWidth({ page }: Workbench, { frame }: Chat, width: number) {
  const bar = await page.locator(".part.auxiliarybar").boundingBox();
  if (!bar) throw new Error("The side bar is closed.");
  // The sash is a pixel left of the bar. Some versions of VS Code put a border between the bar and the chat.
  const sash = bar.x - 1;
  const now = await frame.evaluate(() => innerWidth);
  await page.mouse.move(sash, 400);
  await page.mouse.down();
  await page.mouse.move(sash + now - width, 400, { steps: 2 });
  await page.mouse.up();
  await page.mouse.move(0, 0);
  await frame.waitForFunction((wanted) => Math.abs(innerWidth - wanted) < 4, width);
}

async function inspect(workbench: Workbench, chat: Chat, state: string) {
  const widths = [250, 900];
  for (const theme of ["light", "high-contrast", "dark"] as const) {
    await workbench.setTheme(theme, chat.frame);
    for (const width of widths.reverse()) {
      await setWidth(workbench, chat, width);
      await workbench.page.locator(".part.auxiliarybar").screenshot({ path: picture(`${state}-${theme}-${width}`) });
      const overflowing = await chat.frame.evaluate(() =>
        [...document.querySelectorAll(".dock, .viewport")]
          .filter((box) => box.scrollWidth > box.clientWidth)
          .map((box) => box.className),
      );
      expect.soft(overflowing, `${theme} at ${width}`).toEqual([]);
    }
    expect.soft(await seriousViolations(chat.frame), theme).toEqual([]);
  }
}

test("an empty chat", async ({ workbench, chat }) => {
  await chat.sees("What shall we work on?");
  await inspect(workbench, chat, "empty");
});

const writing = new Hold();

test("a chat that waits for approval", async ({ workbench, chat, model }) => {
  const edits = [{ oldText: "sum += item.price;", newText: "sum += item.price * item.quantity;" }];
  model.reply(
    {
      thinking: "Run the test first.",
      text: "I'll run the test to see how it fails.",
      calls: [["bash", { command: "node test/cart.js" }]],
    },
    [
      ["grep", { pattern: "total" }],
      ["read", { path: "src/cart.js" }],
    ],
    [["edit", { path: "src/cart.js", edits }]],
    [["bash", { command: "node test/cart.js" }]],
    { text: [SUMMARY, writing, "The test passes now."], usage: { input: 21_000, output: 400 } },
  );
  await chat.send("The cart test fails. Can you fix it?");
  await chat.sees("Waiting for approval");
  await chat.button(/^Run node/).click();
  await chat.sees("expected 750, got 250");
  await chat.transcript.getByRole("link", { name: "src/cart.js" }).first().click();
  await inspect(workbench, chat, "waiting");
});

test("a chat that works", async ({ workbench, chat }) => {
  await chat.frame.getByRole("button", { name: "Allow", exact: true }).click();
  await chat.sees("Before");
  await chat
    .button(/^Run node/)
    .first()
    .click();
  await chat.button(/^Edit src/).click();
  await chat.composer.fill("Then add a test for discounts");
  await chat.composer.press("Alt+Enter");
  await chat.transcript.press("End");
  await inspect(workbench, chat, "working");

  await chat.button("Take back").click();
  await expect.poll(() => chat.composer.inputValue()).toBe("Then add a test for discounts");
  writing.release();
  await chat.idle();
  await setWidth(workbench, chat, 520);
  await workbench.page.screenshot({ path: picture("window") });
});

test("a chat that failed", async ({ workbench, chat, model }) => {
  model.reply({ status: 401, message: "Incorrect API key provided." });
  await chat.composer.press("Enter");
  await chat.sees("did not accept your key");
  await inspect(workbench, chat, "failed");
});
