import { statSync } from "node:fs";
import { join } from "node:path";
import { test, vi } from "vitest";
import { packageRoot } from "../../src/base/assets.ts";
import { withWorkbench } from "../support/editor-test.ts";
import { pack } from "../support/pack.ts";
import { useFolder, useProject } from "../support/project.ts";
import type { Workbench } from "../support/workbench.ts";
import { reportRatio, reportValue, sideBySide } from "./report.ts";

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

interface Subject {
  vsix: string;
  name: string;
  command: string;
  /** What shows once the view can be used, and once all of it is there. */
  usable: string;
  complete: string;
}

async function freshWindow({ vsix, name, command, usable, complete }: Subject) {
  return await withWorkbench(await useProject(), { subject: vsix }, async (workbench) => {
    const activation = await activationTime(workbench, name);
    const row = await workbench.findCommand(command);
    const began = performance.now();
    await row.click();
    const frame = await workbench.webview(usable);
    const opening = performance.now() - began;
    if (complete !== usable) await frame.waitForFunction((selector) => document.querySelector(selector), complete);
    return { activation, opening, completing: performance.now() - began };
  });
}

test("A fresh window", async () => {
  const vsix = join(packageRoot, "pier.vsix");
  const yardstick = await pack(join(import.meta.dirname, "empty-view"), useFolder());
  const [pier, empty] = await sideBySide(
    () =>
      freshWindow({
        vsix,
        name: "Pier",
        command: "Pier: Open Chat",
        usable: "[data-composer] textarea",
        complete: "[data-phase=idle]",
      }),
    () =>
      freshWindow({
        vsix: yardstick,
        name: "Empty",
        command: "Empty: Focus on Empty View",
        usable: "p",
        complete: "p",
      }),
  );
  const report = (work: string, figure: keyof (typeof pier)[number], limit?: number) =>
    reportRatio(
      work,
      pier.map((run) => run[figure]),
      empty.map((run) => run[figure]),
      "ms",
      limit,
    );
  report("Activation: Pier / an empty view", "activation", 2);
  report("Open to a usable composer: Pier / an empty view", "opening", 1.6);
  report("  to the whole chat, with its session started", "completing");
  reportValue("pier.vsix", statSync(vsix).size / 1e6, "MB", 6);
});
