/** The packages that an extension can import without installing them. */
import * as agentCore from "@earendil-works/pi-agent-core";
import * as aiCore from "@earendil-works/pi-ai";
import * as aiCompat from "@earendil-works/pi-ai/compat";
import * as aiModels from "@earendil-works/pi-ai/models";
import * as aiOauth from "@earendil-works/pi-ai/oauth";
import * as aiProviders from "@earendil-works/pi-ai/providers/all";
import { Key } from "@earendil-works/pi-tui/dist/keys.js";
import * as typebox from "typebox";
import * as typeboxCompile from "typebox/compile";
import * as typeboxValue from "typebox/value";
import { generateDiffString, generateUnifiedPatch } from "../tools/diff.ts";
import { loadToolkit, moduleOnDemand } from "./on-demand.ts";
import { createBashTools } from "./pi/bash-tools.ts";
import * as basics from "./pi/basics.ts";
import * as history from "./pi/history.ts";
import * as images from "./pi/images.ts";
import { lackingExports } from "./pi/lacking.ts";
import * as markdown from "./pi/markdown.ts";
import { createSdk } from "./pi/sdk.ts";
import * as toolDefinitions from "./pi/tool-definitions.ts";
import * as tools from "./pi/tools.ts";
import type { ExtensionScope } from "./scope.ts";

/**
 * By import specifier. Each extension has its own copies, so that a change to one reaches nobody else. A copy is made
 * when it is first imported.
 */
export function createPackages(scope: ExtensionScope): Record<string, object> {
  const ai = (): object => ({ ...aiCompat, Type: typebox.Type, ...aiCore });
  const packages = {};
  // Both were first published under another scope, which many extensions still name.
  defineUnder(packages, ["@earendil-works/", "@mariozechner/"], {
    "pi-coding-agent": () => moduleOnDemand(codingAgent(scope), () => loadToolkit().drawing),
    "pi-agent-core": () => ({ ...agentCore }),
    // A shortcut names its key while its extension loads.
    "pi-tui": () => moduleOnDemand({ Key }, () => loadToolkit().tui),
    "pi-ai": ai,
    "pi-ai/compat": ai,
    "pi-ai/models": () => ({ ...aiModels }),
    "pi-ai/oauth": () => ({ ...aiOauth }),
    "pi-ai/providers/all": () => ({ ...aiProviders }),
  });
  defineUnder(packages, ["", "@sinclair/"], {
    typebox: () => ({ ...typebox }),
    "typebox/compile": () => ({ ...typeboxCompile }),
    "typebox/value": () => ({ ...typeboxValue }),
  });
  return packages;
}

function codingAgent(scope: ExtensionScope): object {
  return {
    ...lackingExports(scope),
    ...toolDefinitions,
    ...createSdk(scope),
    ...history,
    ...images,
    ...markdown,
    ...tools,
    ...createBashTools(scope),
    ...basics,
    generateDiffString,
    generateUnifiedPatch,
    getAgentDir: () => scope.host.agentDir,
  };
}

function defineUnder(packages: object, prefixes: string[], makers: Record<string, () => object>): void {
  for (const [name, make] of Object.entries(makers)) {
    let made: object | undefined;
    for (const prefix of prefixes)
      Object.defineProperty(packages, prefix + name, { get: () => (made ??= make()), enumerable: true });
  }
}
