import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packageRoot } from "../../src/base/assets.ts";

// Each file that a page waits for is a slow trip through VS Code's service worker.
test("the chat's script waits for no file, and fetches only the highlighter and the terminal, on use", () => {
  const script = readFileSync(join(packageRoot, "dist/webview/chat.js"), "utf8");
  const imports = [...script.matchAll(/\b(?:from|import\(?)"\.\/[^"]+"/g)].map(([text]) => text);
  expect(imports.sort()).toEqual(['import("./lowlight.js"', 'import("./xterm.js"']);
});
