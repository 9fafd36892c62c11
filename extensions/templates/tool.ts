import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";

export default function (pi: ExtensionAPI) {
  // The model reads the description to decide when to call the tool. Throw to tell it of a failure.
  pi.registerTool({
    name: "count_words",
    label: "Count words",
    description: "Counts the words in a text file.",
    parameters: Type.Object({ path: Type.String({ description: "The file to count" }) }),
    async execute(_toolCallId, { path }, signal, _onUpdate, ctx) {
      const text = await readFile(resolve(ctx.cwd, path), { encoding: "utf8", signal });
      const words = text.match(/\S+/g)?.length ?? 0;
      return { content: [{ type: "text", text: `${words} words` }], details: { words } };
    },
  });
}
