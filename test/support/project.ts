import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { onTestFinished } from "vitest";
import { type Reply, startModelServer } from "./model-server.ts";

/** Contents by relative path. */
export type Files = Record<string, string | Uint8Array>;

export function writeFiles(folder: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(resolve(folder, path)), { recursive: true });
    writeFileSync(resolve(folder, path), content);
  }
}

const makeFolder = () => realpathSync(mkdtempSync(join(tmpdir(), "pier-")));
const removeFolder = (folder: string) => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });

/** A folder that lasts for the current test. */
export function useFolder(files: Files = {}): string {
  const folder = makeFolder();
  onTestFinished(() => removeFolder(folder));
  writeFiles(folder, files);
  return folder;
}

export interface ProjectOptions {
  /** In the workspace. */
  files?: Files;
  /** In the agent folder, such as `extensions/guard.ts`. */
  agentFiles?: Files;
  /** Added to the agent folder's `settings.json`. */
  settings?: Record<string, unknown>;
  replies?: readonly Reply[];
}

export type Project = Awaited<ReturnType<typeof createProject>>;

/** A scratch home with a workspace, and an agent folder whose default model, `scripted/main`, is a scripted server. */
export async function createProject({ files = {}, agentFiles = {}, settings, replies }: ProjectOptions = {}) {
  const home = makeFolder();
  const cwd = join(home, "work");
  const agentDir = join(home, "agent");
  const model = await startModelServer(replies);
  const models = [{ id: "main" }, { id: "other" }];
  mkdirSync(cwd);
  writeFiles(cwd, files);
  writeFiles(agentDir, {
    "models.json": JSON.stringify({
      providers: { scripted: { baseUrl: model.url, api: "openai-completions", apiKey: "none", models } },
    }),
    "settings.json": JSON.stringify({ defaultProvider: "scripted", defaultModel: "main", ...settings }),
    ...agentFiles,
  });
  return {
    home,
    cwd,
    agentDir,
    model,
    /** A whole environment, so that the developer's keys and proxies never reach a test. */
    env: {
      PATH: process.env.PATH ?? "",
      HOME: home,
      PI_CODING_AGENT_DIR: agentDir,
      PI_OFFLINE: "1",
      AWS_EC2_METADATA_DISABLED: "true",
    },
    write: (more: Files) => writeFiles(cwd, more),
    /** A file's text, or `undefined` if there is none. A relative path is in the workspace. */
    read: (path: string) => (existsSync(resolve(cwd, path)) ? readFileSync(resolve(cwd, path), "utf8") : undefined),
    /** The history files, oldest first. */
    chatFiles: () => {
      const folder = join(agentDir, "sessions");
      const paths = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
      return paths
        .filter((path) => path.endsWith(".jsonl"))
        .sort()
        .map((path) => join(folder, path));
    },
    dispose: () => {
      model.close();
      removeFolder(home);
    },
  };
}

/** A project that lasts for the current test. */
export async function useProject(options?: ProjectOptions): Promise<Project> {
  const project = await createProject(options);
  onTestFinished(project.dispose);
  return project;
}
