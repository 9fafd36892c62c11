import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { TestProject } from "vitest/node";
import { setUpProfile } from "../../scripts/code-server.mjs";

declare module "vitest" {
  interface ProvidedContext {
    /** VS Code's extensions folder, with `pier.vsix` installed. */
    installedPier?: string;
  }
}

/** Runs before the editor tests. Installing takes two seconds, so each window gets a copy of one installation. */
export default async function installOnce(project: TestProject) {
  const stateDir = mkdtempSync(join(tmpdir(), "pier-installed-"));
  await setUpProfile({ stateDir, vsix: [resolve("pier.vsix")], env: { HOME: stateDir, EXTENSIONS_GALLERY: "{}" } });
  project.provide("installedPier", join(stateDir, "extensions"));
  return () => rmSync(stateDir, { recursive: true });
}
