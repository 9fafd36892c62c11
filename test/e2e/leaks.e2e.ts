import { expect } from "vitest";
import { editorTest } from "../support/editor-test.ts";
import { LEAK_PROBE, startChurn } from "../support/leak-probe.ts";

const test = editorTest({ agentFiles: LEAK_PROBE });

test("reloads and closed chats leave no extension, status item, listener or process behind", async ({
  workbench,
  chat,
}) => {
  const churn = await startChurn(workbench, chat);
  await expect.poll(() => churn.census()).toMatchObject({ servers: 1 });
  const { instances, processListeners } = await churn.census();
  expect(instances).toBeLessThanOrEqual(2);
  for (let round = 0; round < 5; round++) {
    await churn.reload();
    await churn.openAndClose();
  }
  await expect.poll(() => churn.census()).toMatchObject({ instances, servers: 1, statusItems: 1, processListeners });
});
