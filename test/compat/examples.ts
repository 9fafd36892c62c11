import { join } from "node:path";
import { packageRoot } from "../../src/base/assets.ts";
import { PACKAGE } from "./probe.ts";

export const EXAMPLES = join(packageRoot, "node_modules", PACKAGE, "examples/extensions");

/** An agent for pi's `subagent` example, on the scripted model. */
export const WORKER = "---\nname: worker\ndescription: Works\ntools: read, write, bash\n---\nYou are the WORKER.\n";

/** An extension that puts a model which an example asks for by name on the scripted server. */
export const standingIn = (provider: string, id: string) => `export default (pi) =>
  pi.on("session_start", (_, { model }) => {
    const { baseUrl, api } = model;
    pi.registerProvider("${provider}", { baseUrl, api, apiKey: "none", models: [{ ...model, id: "${id}" }] });
  });`;
