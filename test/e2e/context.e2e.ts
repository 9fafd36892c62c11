import { expect } from "vitest";
import { seriousViolations } from "../support/accessibility.ts";
import { editorTest } from "../support/editor-test.ts";
import { priceModels } from "../support/prices.ts";

const test = editorTest({
  prepare: (project) => priceModels(project, { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 0 }),
  files: { "AGENTS.md": "Keep prices in cents. ".repeat(300), "cart.js": "export const cart = [];\n".repeat(100) },
  agentFiles: {
    "extensions/clock.ts": `export default (pi) => {
      let runs = 0;
      pi.on("before_agent_start", (event) => ({ systemPrompt: \`Run \${runs++}\\n\${event.systemPrompt}\` }));
      pi.on("tool_call", () => {});
      pi.registerTool({ name: "time", description: "Tells the time. ".repeat(20), parameters: { type: "object" }, execute() {} });
    }`,
  },
});

test("the meter opens the last request by source, names what broke the cache, and switches sources off", async ({
  chat,
  model,
  workbench,
}) => {
  const usage = { input: 5200, output: 40 };
  model.reply(
    { text: "Hello.", usage },
    { calls: [["read", { path: "cart.js" }]], usage },
    { text: "It is empty.", usage },
  );
  await chat.send("Hello");
  await chat.sees("Hello.");
  await chat.idle();
  await chat.send("What is in the cart?");
  await chat.sees("It is empty.");
  await chat.idle();

  const meter = chat.button(/^Context: /);
  const picture = chat.frame.getByRole("region", { name: "Context" });
  await meter.click();
  await picture.getByText("5,200 tokens, $0.0156").waitFor();
  await picture.getByText("The before_agent_start handler of clock (clock.ts:3) changed the system prompt.").waitFor();
  await workbench.screenshot("context picture");

  await picture.locator("summary", { hasText: "Instructions" }).press("Enter");
  await picture.getByRole("checkbox", { name: "AGENTS.md" }).press("Space");
  await picture.getByText("Off in this chat.").waitFor();
  await picture.locator("summary", { hasText: "Extensions" }).press("Enter");
  const clock = picture.getByRole("listitem").filter({ hasText: "clock" });
  const [inAll = 0, ofTool = 0] = (await clock.getByText(/^~\d+ tokens/).allTextContents()).map((text) =>
    parseInt(text.slice(1)),
  );
  expect(ofTool).toBeGreaterThan(50);
  expect(inAll).toBeGreaterThanOrEqual(ofTool);
  await picture.getByRole("checkbox", { name: "clock" }).press("Space");
  await picture.getByText("clock may be guarding tool calls.").waitFor();
  for (const theme of ["light", "high-contrast", "dark"] as const) {
    await workbench.setTheme(theme, chat.frame);
    await workbench.screenshot(`context switches ${theme}`);
    expect(await seriousViolations(chat.frame)).toEqual([]);
  }
  await picture.evaluate((section) => (section.style.width = "160px"));
  await workbench.screenshot("context narrow");
  expect(await picture.locator(".context-body").evaluate((body) => body.scrollWidth - body.clientWidth)).toBe(0);
  await picture.evaluate((section) => (section.style.width = ""));
  await picture.getByRole("button", { name: "Switch Off Anyway" }).press("Enter");
  await picture.getByText("Off in every chat").waitFor();
  await chat.idle();

  model.reply({ text: "Lighter now.", usage: { input: 3400, output: 5 } });
  await chat.send("Again");
  await picture.getByText("You switched off clock.").waitFor();
  expect(model.requests.at(-1)?.systemPrompt).not.toMatch(/in cents|Run \d/);
  await workbench.screenshot("context after switching");
  await picture.press("Escape");
  await picture.waitFor({ state: "detached" });
  expect(await meter.getAttribute("aria-expanded")).toBe("false");

  await chat.idle();
  await chat.send("/context");
  await picture.getByText("1 earlier cause").click();
  await picture.getByRole("button", { name: "Open clock" }).press("Enter");
  await workbench.page.getByRole("tab", { name: /^clock\.ts/ }).waitFor();
  await workbench.page.getByText("Ln 3, Col 7").waitFor();
});
