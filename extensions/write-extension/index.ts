/** Gives the agent the skill of writing extensions. */
import { join } from "node:path";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { packageRoot } from "../../src/base/assets.ts";

export default function (pi: ExtensionAPI) {
  pi.on("resources_discover", () => ({ skillPaths: [join(packageRoot, "extensions", "write-extension", "SKILL.md")] }));
}
