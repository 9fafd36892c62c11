import { defineConfig } from "vitest/config";

export default defineConfig({
  test: { include: ["test/ecosystem/*.ecosystem.ts"], reporters: "verbose", testTimeout: 480_000 },
});
