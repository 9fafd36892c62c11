import { defineConfig } from "vitest/config";
import e2e from "./vitest.e2e.config.ts";

export default defineConfig({ test: { ...e2e.test, include: ["test/screenshots/*.shots.ts"] } });
