import { expect } from "vitest";
import { editorTest } from "../support/editor-test.ts";
import { LEAK_PROBE, startChurn } from "../support/leak-probe.ts";
import { reportRatio, reportValue } from "./report.ts";

const test = editorTest({ agentFiles: LEAK_PROBE });

test("Endurance", async ({ workbench, chat }) => {
  const churn = await startChurn(workbench, chat);
  const settledCensus = async () => {
    // Servers take a moment to start and to end.
    await expect.poll(() => churn.census(), { interval: 500 }).toMatchObject({ servers: 1 });
    return await churn.census();
  };
  const before = await settledCensus();
  for (const [work, step] of [
    ["200 reloads", () => churn.reload()],
    ["200 chats opened and closed", () => churn.openAndClose()],
  ] as const) {
    const hundredMore = async () => {
      for (let count = 0; count < 100; count++) await step();
      return await settledCensus();
    };
    const [halfway, after] = [await hundredMore(), await hundredMore()];
    reportRatio(`${work}: heap at the end / halfway`, [after.heapMB], [halfway.heapMB], "MB", 1.05);
    for (const kind of ["instances", "statusItems", "servers", "processListeners"] as const)
      reportValue(
        `  ${kind.replace(/[A-Z]/, (letter) => ` ${letter.toLowerCase()}`)} left`,
        after[kind] - before[kind],
        "",
        0,
      );
  }
});
