import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/e2e/**/*.e2e.ts"],
    globalSetup: "test/support/install-once.ts",
    // Each file has a VS Code window of its own, and one at a time is all that a small machine can run.
    fileParallelism: false,
    reporters: "verbose",
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 20_000 } },
  },
});
