import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { packageRoot } from "../../src/base/assets.ts";
import { findSandboxProblem } from "../../src/sandbox/sandbox.ts";
import { useFolder } from "../support/project.ts";
import { startSandbox } from "./start-sandbox.ts";

/** A command that waits under a name of its own, and how many such are running. */
function sleeper() {
  const name = `sleeper-${randomUUID()}`;
  const isOne = (pid: string) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8").startsWith(name);
    } catch {
      return false;
    }
  };
  return {
    name,
    command: `bash -c 'exec -a ${name} sleep 300'`,
    count: () => readdirSync("/proc").filter(isOne).length,
  };
}

describe.runIf(process.platform === "linux")("processes in the sandbox", () => {
  test("a command has its status, its text and no input, however long it is", async () => {
    const { run } = await startSandbox();
    expect(await run(`cat; echo "it's $0" >&2; exit 3`)).toMatchObject({ code: 3, output: "it's /bin/bash\n" });
    expect((await run("echo a | tee /dev/stderr > /dev/stdout")).output).toBe("a\na\n");
    expect((await run("kill -9 $$")).code).toBe(137);
    expect((await run(`wc -c <<< ${"x".repeat(200_000)}`)).output).toBe("200001\n");
  });

  test("Stop and a timeout end one command's whole tree, and no other's", async () => {
    const { start, run } = await startSandbox();
    const [kept, stopped] = [sleeper(), sleeper()];
    await run(`${kept.command} >/dev/null 2>&1 &`);
    const stop = new AbortController();
    const tree = `timeout 300 ${stopped.command} & setsid ${stopped.command} & ${stopped.command}`;
    const { ended } = start(tree, { signal: stop.signal });
    await expect.poll(stopped.count).toBe(3);
    stop.abort();
    await expect(ended).rejects.toThrow("aborted");
    await expect(run(`${stopped.command} & ${stopped.command}`, { timeout: 0.3 })).rejects.toThrow("timeout:0.3");
    await expect.poll(stopped.count).toBe(0);
    expect(kept.count()).toBe(1);
  });

  test("what a command leaves running is followed, and a later command can end it", async () => {
    const { start, run } = await startSandbox();
    const { name, command, count } = sleeper();
    const onLeftRunning = vi.fn();
    const job = start(`(${command}; echo late) & exit 4`, { onLeftRunning });
    await expect.poll(() => onLeftRunning.mock.calls).toEqual([[4]]);
    await expect.poll(count).toBe(1);
    expect((await run(`pkill -f ^${name}`)).code).toBe(0);
    expect(await job.ended).toEqual({ exitCode: 4 });
    expect(job.output).toContain("late");
  });

  test("a command sees no process outside, and close ends all inside", async () => {
    const { run, sandbox } = await startSandbox();
    expect((await run("ps -eo comm")).output).not.toMatch(/node|MainThread/);
    const { command, count } = sleeper();
    await run(`(setsid ${command} >/dev/null 2>&1 &)`);
    await expect.poll(count).toBe(1);
    await sandbox.close();
    expect(count()).toBe(0);
    await expect(run("true")).rejects.toThrow("The sandbox is closed.");
  });

  test("all ends, and nothing is left, when Pier is killed", async () => {
    const cwd = useFolder();
    const { command, count } = sleeper();
    const program = `import { createSandbox } from "./src/sandbox/sandbox.ts";
      const sandbox = await createSandbox({ folders: () => [process.cwd()], grants: () => [] });
      console.log(sandbox.tempFolder);
      await sandbox.operations().exec(process.argv[2], process.cwd(), { onData() {} });`;
    const outfile = join(useFolder({ "package.json": "{}" }), "host.mjs");
    symlinkSync(join(packageRoot, "dist"), join(outfile, "../dist"));
    const stdin = { contents: program, resolveDir: packageRoot };
    await build({ stdin, outfile, bundle: true, format: "esm", platform: "node", external: ["cross-spawn"] });
    const env = { PATH: process.env.PATH, HOME: useFolder() };
    const pier = spawn(process.execPath, [outfile, `(setsid ${command} &); ${command}`], { cwd, env });
    onTestFinished(() => void pier.kill("SIGKILL"));
    const tempFolder = String((await once(pier.stdout, "data"))[0]).trim();
    await expect.poll(count).toBe(2);
    pier.kill("SIGKILL");
    await expect.poll(count).toBe(0);
    await expect.poll(() => existsSync(join(tempFolder, ".."))).toBe(false);
    expect(readdirSync(cwd)).toEqual([]);
  });

  test("where it cannot start, it says what to do and runs nothing", async () => {
    expect(await findSandboxProblem()).toBeUndefined();
    const refusing = useFolder({
      bwrap: "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1",
    });
    chmodSync(join(refusing, "bwrap"), 0o755);
    for (const [path, advice] of [
      [`${refusing}:${process.env.PATH}`, /No permissions to create new namespace.*(user namespaces|AppArmor)/],
      [useFolder(), /Install the package bubblewrap/],
    ] as const) {
      const { run, read } = await startSandbox();
      vi.stubEnv("PATH", path);
      expect(await findSandboxProblem()).toMatch(advice);
      await expect(run("echo ran > ran")).rejects.toThrow(advice);
      expect(read("ran")).toBeUndefined();
    }
  });
});
