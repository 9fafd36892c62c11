import { expect, vi } from "vitest";
import { editorTest } from "../support/editor-test.ts";
import { LEAK_PROBE, startChurn } from "../support/leak-probe.ts";
import { reportRatio, reportValue } from "./report.ts";

const test = editorTest({ agentFiles: LEAK_PROBE });

test("Endurance", async ({ workbench, chat }) => {
  const churn = await startChurn(workbench, chat);
  await expect.poll(() => churn.census(), { interval: 500 }).toMatchObject({ servers: 1 });
  const before = await churn.census();
  /** A session lives until its server has ended, which takes a moment. What is still there after 10 s is reported. */
  const settledCensus = async () => {
    const isBack = ({ instances, servers }: typeof before) => instances <= before.instances && servers === 1;
    await vi.waitUntil(() => churn.census().then(isBack), { interval: 500, timeout: 10_000 }).catch(() => undefined);
    return await churn.census();
  };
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
