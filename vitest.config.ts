import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** What `npm run test:slow` runs and `npm test` leaves out, to stay under five minutes on two cores. */
const SLOW = [
  // Real package managers and compilers.
  "test/cli/packages.test.ts",
  "test/scripts/start.test.ts",
  // A sandbox, a repository or a time limit for each case.
  "test/sandbox/*.test.ts",
  "test/{cli,vscode}/sandbox.test.ts",
  "test/checkpoints/snapshots.test.ts",
  "test/cli/limits.test.ts",
  // Comparisons with pi.
  "test/conformance/conformance.test.ts",
  "test/compat/{examples,subagents,surface}.test.ts",
  "test/history/sharing.test.ts",
  // Long random sequences.
  "test/checkpoints/promise.test.ts",
  "test/history/crash.test.ts",
];

const shared = {
  // A new process for each file would spend a second on loading the same libraries.
  isolate: false,
  setupFiles: "test/support/fresh-file.ts",
  // The developer's own set-up of other agents must not reach a test.
  env: { CLAUDE_CONFIG_DIR: "/nonexistent", CODEX_HOME: "/nonexistent" },
  // Many tests start real processes, and a busy machine must not fail them.
  testTimeout: 60_000,
  hookTimeout: 60_000,
  expect: { poll: { timeout: 20_000 } },
};

export default defineConfig({
  test: {
    // One more than the cores, since a test often waits for a process or a timer.
    maxWorkers: availableParallelism() + 1,
    projects: [
      { test: { ...shared, name: "quick", include: ["test/**/*.test.{ts,tsx}"], exclude: SLOW } },
      { test: { ...shared, name: "slow", include: SLOW } },
    ],
  },
});
