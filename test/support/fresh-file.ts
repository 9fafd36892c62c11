// Runs before each test file. Files share a process and its libraries, and nothing else of the file before.
import { vi } from "vitest";

vi.resetModules().useRealTimers().unstubAllEnvs().unstubAllGlobals();
