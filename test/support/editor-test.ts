import { cpSync, existsSync } from "node:fs";
import { basename, join } from "node:path";
import { inject, test } from "vitest";
import { packageRoot } from "../../src/base/assets.ts";
import { launchBrowser } from "./browser.ts";
import { Chat } from "./chat.ts";
import { type ServerOptions, startCodeServer } from "./code-server.ts";
import type { ModelServer } from "./model-server.ts";
import { createProject, type Project, type ProjectOptions } from "./project.ts";
import { Workbench } from "./workbench.ts";

export interface EditorOptions extends ProjectOptions, Pick<ServerOptions, "userSettings" | "restricted"> {
  env?: Record<string, string>;
  /** The `.vsix` to install in place of Pier's. */
  subject?: string;
  /** Runs before VS Code starts. May return more `.vsix` files to install. */
  prepare?: (project: Project) => void | string[] | Promise<void | string[]>;
}

interface Fixtures {
  project: Project;
  workbench: Workbench;
  model: ModelServer;
  /** The side bar's chat, opened for this test. It keeps what earlier tests of the file said. */
  chat: Chat;
  evidence: undefined;
}

/**
 * A `test` for one file, whose tests share a project and a VS Code window with `pier.vsix` installed.
 * A failure leaves a screenshot and VS Code's logs in `test-results/`.
 */
export function editorTest(options: EditorOptions = {}) {
  return test.extend<Fixtures>({
    project: [
      // oxlint-disable-next-line no-empty-pattern -- vitest reads a fixture's needs from this pattern
      async ({}, use) => {
        const project = await createProject(options);
        await use(project);
        project.dispose();
      },
      { scope: "file" },
    ],
    workbench: [({ project }, use) => withWorkbench(project, options, use), { scope: "file" }],
    model: ({ project }, use) => use(project.model),
    chat: async ({ workbench, evidence: _ }, use) => use(await Chat.open(workbench)),
    evidence: [
      async ({ project, workbench, task }, use) => {
        await use(undefined);
        if (task.result?.state !== "fail") return;
        await workbench.screenshot(`failed ${task.name}`);
        // A dialog that is left open would fail every later test too.
        if (await workbench.dialog.isVisible()) await workbench.page.keyboard.press("Escape");
        const logs = join(project.home, "vscode/data/logs");
        if (existsSync(logs))
          cpSync(logs, join(packageRoot, "test-results/logs", basename(task.file.name)), { recursive: true });
      },
      { auto: true },
    ],
  });
}

/** Opens the project in a VS Code of its own, for as long as `use` takes. */
export async function withWorkbench<T>(
  project: Project,
  options: EditorOptions,
  use: (workbench: Workbench) => Promise<T>,
): Promise<T> {
  const stateDir = join(project.home, "vscode");
  const vsix = [...((await options.prepare?.(project)) ?? [])];
  const installed = inject("installedPier");
  if (installed && !options.subject) cpSync(installed, join(stateDir, "extensions"), { recursive: true });
  else vsix.unshift(options.subject ?? join(packageRoot, "pier.vsix"));
  const env = { ...project.env, ...options.env };
  const [browser, server] = await Promise.all([launchBrowser(), startCodeServer({ ...options, stateDir, vsix, env })]);
  try {
    const permissions = ["clipboard-read", "clipboard-write"];
    const context = await browser.newContext({ viewport: { width: 1400, height: 900 }, permissions });
    context.setDefaultTimeout(20_000);
    const workbench = new Workbench(await context.newPage(), server.url, stateDir);
    await workbench.open(project.cwd);
    return await use(workbench);
  } finally {
    server.stop();
    await browser.close();
  }
}
