import { join } from "node:path";
import type { Emitter } from "../../base/emitter.ts";
import type { Pier } from "../commands/pier.ts";
import type { Write } from "../documents/writes.ts";
import { provideTypes } from "../extensions/editor-types.ts";
import type { ShowReport } from "../replay/register.ts";
import { FieldTab } from "../ui/field-tab.ts";
import { workspaceFolders } from "../workbench/folders.ts";

export function registerNeverAgain({ commands }: Pier, writes: Emitter<Write>, showReport: ShowReport): void {
  commands.register({
    id: "pier.neverAgain",
    async run(chat, id) {
      const { neverAgain } = await import("./never-again.ts");
      const scope = workspaceFolders().length > 0 ? "project" : "user";
      await chat.reveal();
      await neverAgain(chat, id, { scope, writes, showReport, newTab });
    },
  });
}

/** With the API's types beside it, the draft has completions and no false errors. */
function newTab(name: string): FieldTab {
  return new FieldTab(async (folder) => {
    await provideTypes(join(folder, "draft"));
    return join(folder, "draft", `${name}.ts`);
  });
}
