#!/usr/bin/env node
import module from "node:module";

// The cache saves most of the time of a start, but only for what is imported after this. Node 20 does not have it.
(module as Partial<typeof module>).enableCompileCache?.();
await import("./main.ts");
