import { statSync } from "node:fs";
import { join } from "node:path";
import { test, vi } from "vitest";
import { packageRoot } from "../../src/base/assets.ts";
import { withWorkbench } from "../support/editor-test.ts";
import { pack } from "../support/pack.ts";
import { useFolder, useProject } from "../support/project.ts";
import type { Workbench } from "../support/workbench.ts";
import { reportRatio, reportValue, sideBySide, timed } from "./report.ts";

/** VS Code's own figure: loading the code, and `activate`. */
async function activationTime(workbench: Workbench, name: string): Promise<number> {
  await workbench.runCommand("Developer: Show Running Extensions");
  const row = workbench.page.locator(".runtime-extensions-editor .extension", {
    has: workbench.page.getByText(name, { exact: true }),
  });
  const time = await vi.waitUntil(
    async () => /(\d+)ms/.exec(await row.locator(".activation-time").innerText()),
    30_000,
  );
  await workbench.runCommand("View: Close All Editors");
  return Number(time[1]);
}

const freshWindow = (subject: string, name: string, command: string, usable: string) => async () =>
  await withWorkbench(await useProject(), { subject }, async (workbench) => {
    const activation = await activationTime(workbench, name);
    const row = await workbench.findCommand(command);
    const opening = await timed(() => row.click().then(() => workbench.webview(usable)));
    return { activation, opening };
  });

test("A fresh window", async () => {
  const vsix = join(packageRoot, "pier.vsix");
  const yardstick = await pack(join(import.meta.dirname, "empty-view"), useFolder());
  const [pier, empty] = await sideBySide(
    freshWindow(vsix, "Pier", "Pier: Open Chat", "main[data-phase=idle] textarea"),
    freshWindow(yardstick, "Empty", "Empty: Focus on Empty View", "#empty"),
  );
  const report = (work: string, figure: "activation" | "opening", limit: number) =>
    reportRatio(
      work,
      pier.map((run) => run[figure]),
      empty.map((run) => run[figure]),
      "ms",
      limit,
    );
  report("Activation: Pier / an empty view", "activation", 2);
  report("Open to a usable composer: Pier / an empty view", "opening", 1.5);
  reportValue("pier.vsix", statSync(vsix).size / 1e6, "MB", 4);
});
