import type { Chat } from "./chat.ts";
import { everything } from "./mcp-servers.ts";
import type { Workbench } from "./workbench.ts";

/**
 * Each instance puts things on screen and subscribes to events, and its chat starts an MCP server. Whatever Pier fails to
 * let go of keeps the instance's `ballast` alive. `/census` counts what is left after a garbage collection.
 */
const PROBE = `
import { execFileSync } from "node:child_process";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

const instances = (globalThis.leakProbes ??= []);
export default function (pi) {
  const ballast = { number: instances.length + 1 };
  instances.push(new WeakRef(ballast));
  pi.events.on("probe", () => ballast);
  pi.on("session_start", (_, { ui }) => {
    ui.onTerminalInput(() => void ballast);
    ui.setWidget("probe", () => ({ render: () => ["Widget " + ballast.number], invalidate() {} }));
    ui.setStatus("probe" + ballast.number, "Instance " + ballast.number + ".");
  });
  pi.registerCommand("census", {
    async handler(ticket, ctx) {
      setFlagsFromString("--expose-gc");
      runInNewContext("gc")();
      const children = execFileSync("ps", ["-o", "args=", "--ppid", String(process.pid)], { encoding: "utf8" });
      const census = {
        instances: instances.filter((instance) => instance.deref()).length,
        servers: children.split("\\n").filter((line) => line.includes("server-everything")).length,
        processListeners: process.eventNames().reduce((sum, name) => sum + process.listenerCount(name), 0),
        heapMB: process.memoryUsage().heapUsed / 2 ** 20,
      };
      ctx.ui.notify(ticket + JSON.stringify(census));
    },
  });
}`;

export const LEAK_PROBE = {
  "extensions/probe.ts": PROBE,
  "mcp.json": JSON.stringify({ mcpServers: { everything } }),
};

/** Makes and ends sessions in a window that has `LEAK_PROBE` and one chat, and counts what stays. */
export async function startChurn(workbench: Workbench, chat: Chat) {
  let [made, tickets] = [0, 0];
  const shown = (instance: number) => workbench.statusBar.getByText(`Instance ${instance}.`).waitFor();
  await shown(++made);
  let own = made;
  const churn = {
    async reload() {
      await chat.send("/reload");
      await shown((own = ++made));
    },
    async openAndClose() {
      await workbench.runCommand("Pier: Open Another Chat in the Side Bar");
      await shown(++made);
      await workbench.runCommand("Pier: Close Chat");
      await shown(own);
    },
    async census() {
      const ticket = `Census ${++tickets}:`;
      await chat.send(`/census ${ticket}`);
      const notice = await chat.transcript.getByText(`${ticket}{`).innerText();
      const counts = JSON.parse(/\{.*\}/.exec(notice)![0]) as Record<
        "instances" | "servers" | "processListeners" | "heapMB",
        number
      >;
      return { ...counts, statusItems: await workbench.statusBar.getByText(/Instance \d+\./).count() };
    },
  };
  // The first session to draw stays for good, in the stack trace of an Error that highlight.js makes as it loads.
  await chat.sees("Widget 1");
  await churn.reload();
  return churn;
}
