import { expect, test } from "vitest";
import { saveChat } from "../replay/chats.ts";
import { useProject } from "../support/project.ts";
import { longHistory } from "./long-history.ts";
import { median, reportValue } from "./report.ts";
import { pierCommand, timeProcess } from "./timed-process.ts";

const ENTRIES = 200;
/** It has a handler for each thing that is judged, looks back over the chat at every call, and blocks one in each. */
const GUARD = `export default function (pi) {
  pi.on("input", ({ text }) => (/password/.test(text) ? { action: "handled" } : undefined));
  pi.on("tool_call", async ({ input }, ctx) => {
    const asked = ctx.sessionManager.getBranch().findLast((entry) => entry.message?.role === "user");
    if (asked && input.path === "src/file7.ts") return { block: true, reason: "Not that file." };
  });
  pi.on("tool_result", ({ content }) => (/sk-\\w+/.test(content[0].text) ? { content: [] } : undefined));
}`;

async function replayOf(chats: number, rounds: number) {
  const project = await useProject({ files: { "guard.ts": GUARD } });
  const history = longHistory(project.cwd, ENTRIES, 2000);
  for (let n = 0; n < chats; n++) {
    // Chats with the same times would be taken for forks of one another.
    saveChat(project, `chat-${n}`, history.replaceAll(new Date(0).toISOString(), new Date(n).toISOString()));
  }
  const count = (perChat: number) => (chats * perChat).toLocaleString("en");
  const answer = `Played ${count(1)} chats: ${count(50)} messages, ${count(50)} calls and ${count(49)} results.`;
  const runs = [];
  while (runs.length < rounds)
    runs.push(await timeProcess(project, [...pierCommand(), "--replay", "-e", "guard.ts"], answer));
  expect(project.model.requests).toEqual([]);
  return { seconds: median(runs.map(({ ms }) => ms)) / 1000, mb: median(runs.map(({ mb }) => mb)) };
}

test("Replay", async () => {
  const [some, many] = [await replayOf(1000, 3), await replayOf(3000, 1)];
  console.log(`A replay of chats of ${ENTRIES} entries`);
  reportValue("  1,000 chats", some.seconds, "s", 10);
  reportValue("  their peak memory", some.mb, "MB");
  reportValue("  3,000 chats", many.seconds, "s");
  reportValue("  their peak memory, against that of 1,000", many.mb / some.mb, "×", 1.2);
});
