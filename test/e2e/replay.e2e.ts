import { expect } from "vitest";
import { answers, chatText, ran, saveChat, says } from "../replay/chats.ts";
import { editorTest } from "../support/editor-test.ts";
import { Chat } from "../support/chat.ts";

const GUARD = `export default function (pi) {
  pi.on("tool_call", async ({ input }, ctx) => {
    if (input.command.startsWith("rm -rf")) return { block: true, reason: "Move it to the trash." };
    if (input.command.startsWith("git push") && !(await ctx.ui.confirm("Push?", "Others will see it."))) return { block: true };
  });
}
`;
const SPIN = `export default (pi) => pi.on("tool_call", () => { for (;;); });`;
const filler = (count: number) =>
  Array.from({ length: count }, (_, n) => [says(`Step ${n}`), answers(`Did step ${n}.`)]).flat();

const test = editorTest({
  files: { "spin.ts": SPIN },
  // Or TypeScript's server would take the processor from the replay.
  userSettings: { "files.associations": { "*.ts": "plaintext" } },
  agentFiles: { "extensions/guard.ts": GUARD },
  prepare(project) {
    const long = [says("Clean the build"), ...filler(40), ...ran("rm -rf dist", { allowed: true }), ...filler(40)];
    const branched = [
      ...[says("Ship the fix"), answers("Ready."), says("Push it"), ...ran("git push"), answers("Pushed.")],
      ...[
        { ...says("Tidy first"), parentId: "e1" },
        ...ran("rm -rf $(pwd)/tmp", { denial: { by: "user" } }, { isError: true }),
      ],
    ];
    saveChat(project, "long", chatText(project.cwd, 1, long));
    saveChat(project, "branched", chatText(project.cwd, 2, branched));
    saveChat(project, "damaged", "{ torn");
  },
});

test("an extension is tried from its editor, and a row opens that moment of that chat", async ({
  workbench,
  project,
}) => {
  const { page } = workbench;
  await workbench.runCommand("Go to File...");
  await workbench.quickInput.fill(`${project.agentDir}/extensions/guard.ts`);
  await workbench.pick("guard.ts");
  await page.locator(".editor-actions").getByRole("button", { name: "Try on Past Chats" }).click();

  const report = page.locator(".part.panel");
  const row = (name: RegExp) => report.getByRole("treeitem", { name });
  await report.getByText("guard: Played 2 chats").waitFor();
  await report.getByText("you had allowed 1 of them and you had denied 1").waitFor();
  await report.getByText("damaged.jsonl").waitFor();

  await row(/rm -rf dist, you allowed it · Move it to the trash\. · guard\.ts:2/).click();
  const chat = new Chat(await workbench.webview(".item[aria-current]"));
  const moment = (text: string) => chat.frame.locator(".item[aria-current]", { hasText: text });
  await expect.poll(() => moment("rm -rf dist").evaluate(isInSight)).toBe(true);
  await workbench.screenshot("replay");

  await row(/git push/).click();
  await moment("git push").waitFor();
  await chat.sees("This is an earlier branch of the chat.");
  // The past chats took turns in one, so there is no other to switch to.
  expect(await chat.frame.getByText("Clean the build").count()).toBe(0);
  await workbench.setTheme("dark", chat.frame);
  await page.setViewportSize({ width: 900, height: 700 });
  await workbench.screenshot("replay-dark-narrow");
  await page.setViewportSize({ width: 1400, height: 900 });
});

function isInSight(element: Element): boolean {
  const { top } = element.getBoundingClientRect();
  return top > 0 && top < innerHeight;
}

test("a replay that never ends is cancelled, and the Extensions view begins another", async ({ workbench }) => {
  const { page } = workbench;
  await workbench.runCommand("Pier: Focus on Extensions View");
  await page.locator(".part.panel").getByRole("button", { name: "Close Report" }).click();
  await workbench.runCommand("Go to File...");
  await workbench.quickInput.fill("spin.ts");
  await workbench.pick("spin.ts");
  await page.locator(".tab.active", { hasText: "spin.ts" }).waitFor();
  await workbench.runCommand("Pier: Try on Past Chats");
  await workbench.runCommand("Notifications: Show Notifications");
  const progress = page.locator(".notifications-center .notification-list-item", {
    hasText: "Trying spin on past chats",
  });
  await progress.getByRole("button", { name: "Cancel" }).click();
  await progress.waitFor({ state: "detached" });

  const extension = page.getByRole("treeitem", { name: /^guard, user/ });
  await extension.hover();
  await extension.getByRole("button", { name: "Try on Past Chats" }).click();
  await page.locator(".part.panel").getByText("guard: Played 2 chats").waitFor();
  await workbench.screenshot("replay-from-view");
});
