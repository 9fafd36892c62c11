import { join } from "node:path";
import { expect, test } from "vitest";
import { isRunning } from "../../../src/base/processes.ts";
import { startChat } from "../../../src/testing/index.ts";
import { PACKAGE, probe } from "../../compat/probe.ts";
import { runPier } from "../../support/command-line.ts";
import { useFolder, useProject } from "../../support/project.ts";

/** A client that says yes to all that it is asked, and never stops its child. */
const START = `const client = new RpcClient({ args: ["--no-session", "--auto-approve"] });
  const asked = [];
  client.onEvent(({ id, method, title, options }) => {
    if (method !== "confirm" && method !== "select") return;
    asked.push(title);
    client.process.stdin.write(JSON.stringify({ type: "extension_ui_response", id, confirmed: true, value: options?.[0] }) + "\\n");
  });
  await client.start();`;
const IMPORT = `import { RpcClient } from "${PACKAGE}";`;

test("a sub-agent's client gets round none of its chat's rules, and the chat does not wait for it to end", async () => {
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: "command", command: "touch hooked" }] }] };
  const project = await useProject({
    files: {
      ".claude/settings.json": JSON.stringify({ hooks }),
      "../other.jsonl": `${JSON.stringify({ type: "session", version: 3, id: "other", cwd: useFolder() })}\n`,
    },
    replies: [[["bash", { command: "touch by-model" }]], "Done."],
  });
  const body = `${START}
    const outcome = (promise) => promise.then(() => "done", (error) => error.message);
    await client.promptAndWait("go");
    return [
      await client.getLastAssistantText(),
      await outcome(client.bash("touch allowed")),
      await outcome(client.bash("touch by-client")),
      await outcome(client.switchSession("../other.jsonl")),
      asked,
    ];`;
  expect(await probe(project, IMPORT, body, runPier, ["--approve", "--allow", "touch allowed"])).toEqual([
    "Done.",
    "done",
    expect.stringContaining("denied"),
    expect.stringContaining("another folder"),
    [],
  ]);
  expect(["allowed", "by-model", "by-client", "hooked"].filter((name) => project.read(name) === "")).toEqual([
    "allowed",
  ]);
});

test("a client says why it has no agent: before the start, when one dies, and after that", async () => {
  const body = `const client = new RpcClient({ args: ["--no-session"] });
    const failure = (promise) => promise.catch((error) => error.message);
    const before = await failure(client.getState());
    await client.start();
    const waiting = failure(client.waitForIdle());
    client.process.kill("SIGKILL");
    return [before, await waiting, await failure(client.getState())];`;
  expect(await probe(await useProject(), IMPORT, body, runPier)).toEqual([
    "This RpcClient has not been started.",
    "The agent has ended, with SIGKILL.",
    "The agent has ended, with SIGKILL.",
  ]);
});

test("a guard in a sub-agent asks the chat's user, and the chat's Stop ends it at work", async () => {
  const folder = useFolder({
    "guard.ts": `export default (pi) => pi.on("tool_call", async ({ input }, { ui }) =>
      ({ block: !(await ui.confirm("Sure?", input.command)) }));`,
    "delegate.ts": `${IMPORT}
      export default (pi) => pi.registerCommand("delegate", { handler: async (guard) => {
        ${START.replace('"--no-session"', '"--no-session", "-e", guard')}
        await client.promptAndWait("go").catch(() => {});
      } });`,
  });
  await using chat = await startChat({ extensions: [join(folder, "delegate.ts")], unconfined: true });
  const commands = ["touch refused", "echo $$ > pid; exec sleep 50"];
  for (const command of commands) chat.model.reply([["bash", { command }]]);
  chat.ui.answer(false, true);
  const sent = chat.send(`/delegate ${join(folder, "guard.ts")}`);
  await expect.poll(() => chat.read("pid")).toMatch(/\d\n/);
  await chat.stop();
  await sent;
  expect(chat.ui.dialogs).toMatchObject(commands.map(() => ({ title: "delegate #1: Sure?" })));
  expect(chat.read("refused")).toBeUndefined();
  await expect.poll(() => isRunning(Number(chat.read("pid")), Date.now())).toBe(false);
});
