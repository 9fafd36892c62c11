import { PACKAGE } from "./probe.ts";

/** The ways in which published extensions start a sub-agent on `task`. None of them listens for Stop itself. */
export const LAUNCHES = {
  nested: `const { session } = await createAgentSession({ sessionManager: SessionManager.inMemory() });
    await session.prompt(task);
    session.dispose();`,
  "spawned as pi": `await once(spawn("pi", [...flags, task], { stdio: "ignore" }), "close");`,
  "spawned by process.argv": `await once(spawn(process.execPath, [process.argv[1], ...flags, task], { stdio: "ignore", env: { PI_OFFLINE: "1", AWS_EC2_METADATA_DISABLED: "true" } }), "close");`,
  "run by a shell": `await pi.exec("sh", ["-c", \`pi \${flags.join(" ")} \${task}\`]);`,
};

/** An extension whose `/delegate` starts a sub-agent in one of those ways. */
export const delegating = (launch: string) => `
  import { spawn } from "node:child_process";
  import { once } from "node:events";
  import { createAgentSession, SessionManager } from "${PACKAGE}";
  const flags = ["--mode", "json", "-p", "--no-session", "--auto-approve"];
  export default (pi) => pi.registerCommand("delegate", { handler: async (task) => { ${launch} } });`;
