import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { build } from "esbuild";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { exec } from "../../src/tools/exec.ts";
import { CommandOutput } from "../../src/tools/shell/command-output.ts";
import { runProcess } from "../../src/tools/shell/run-process.ts";
import { runUserCommand } from "../../src/tools/shell/user-command.ts";
import { deny, overflowFileOf, workspace } from "./workspace.ts";

/** A process that has ended stays listed, as a zombie, until its parent collects it. */
function isRunning(pid: string): boolean {
  return /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout.trim());
}

describe("bash", () => {
  test("reports a failure as a result", async () => {
    const result = await workspace().call("bash", { command: "echo oops >&2; exit 3" });
    expect(result).toMatchObject({
      text: "oops\n\nThe command exited with code 3.",
      isError: true,
      structuredContent: { output: "oops\n", truncated: false, exit_code: 3 },
    });
  });

  test("asks about the command with its prefix, before it runs", async () => {
    const { call, actions, cwd, path } = workspace({}, { shellCommandPrefix: "touch ran" });
    await expect(call("bash", { command: "true" }, { decide: deny })).rejects.toThrow("Denied.");
    expect(actions).toEqual([{ kind: "command", command: "touch ran\ntrue", cwd, shell: "bash" }]);
    expect(existsSync(path("ran"))).toBe(false);
  });

  test("does not pass another shell off as bash", async () => {
    const { call, actions } = workspace({}, { shellPath: "/bin/sh" });
    await call("bash", { command: "true" });
    expect(actions).toMatchObject([{ shell: "other" }]);
  });

  test("runs a command that is too long for an argument, with no input", async () => {
    const text = "é \\\\ '\x01\n".repeat(30_000);
    const { call, read } = workspace();
    await call("bash", { command: `cat > got <<'END'\n${text}END\ncat >> got` });
    expect(read("got")).toBe(text);
  });

  test("gives each of many programs at once its own streams, which they can open by name", async () => {
    const inputs = Array.from({ length: 9 }, (_, index) => `${index}`.repeat(100_000));
    const outputs = inputs.map(async (input) => {
      let text = "";
      const onOutput = (data: Buffer) => void (text += String(data));
      await runProcess("sh", ["-c", "cat /dev/stdin > /dev/stdout"], { cwd: "/", input, onOutput });
      return text;
    });
    expect(await Promise.all(outputs)).toEqual(inputs);
  });

  test("refuses a command that holds a NUL", async () => {
    await expect(workspace().call("bash", { command: "echo a\0b" })).rejects.toThrow("NUL character");
  });

  test("tells the command about the chat", async () => {
    const command = "echo $PI_SESSION_ID ${PI_SESSION_FILE-none} $PI_PROVIDER $PI_MODEL $PI_REASONING_LEVEL";
    expect((await workspace().call("bash", { command })).text).toBe("chat-1 none acme small low\n");
  });

  test.each([
    "cat; echo hi",
    "echo hi | $PAGER",
    "echo hi > /dev/stdout",
    "printf h >> /dev/stderr; echo i > /dev/fd/2",
    "echo hi | tee /dev/stderr > /dev/null",
  ])("%s returns", async (command) => {
    expect((await workspace().call("bash", { command })).text).toBe("hi\n");
  });

  test.each([
    "$EDITOR a && $VISUAL a",
    "man() { $MANPAGER; }; echo | man",
    "git commit --amend --allow-empty",
    "git rebase -i --root",
    "git -c sequence.editor=false rebase -i --root",
  ])("%s opens none of the user's editors and pagers", async (command) => {
    for (const name of ["EDITOR", "VISUAL", "GIT_EDITOR", "MANPAGER"]) vi.stubEnv(name, "false");
    onTestFinished(() => void vi.unstubAllEnvs());
    const repository = "git init -q; git config user.name a; git config user.email a@b; git commit -qm a --allow-empty";
    const result = await workspace().call("bash", { command: `${repository}; ${command}` });
    expect(result.structuredContent).toMatchObject({ exit_code: 0 });
  });

  test.each(["sleep 600", "while sleep 0.02; do echo >&2; done"])(
    "returns and leaves %s in the background",
    async (job) => {
      const pid = (await workspace().call("bash", { command: `${job} & echo $!` })).text.trim();
      onTestFinished(() => void process.kill(Number(pid)));
      expect(isRunning(pid)).toBe(true);
    },
  );

  test.each(["", "set -m;", "trap '' TERM;"])("Stop on `%s sleep 600 & wait` leaves no child", async (setup) => {
    const stop = new AbortController();
    let pid = "";
    const onText = (text: string) => {
      pid ||= text.trim();
      if (pid) stop.abort();
    };
    const running = workspace().call(
      "bash",
      { command: `${setup} sleep 600 & echo $!; wait` },
      { signal: stop.signal, onText },
    );
    await expect(running).rejects.toThrow(/^\d+\n.*was stopped/s);
    await vi.waitUntil(() => !isRunning(pid));
  });

  test("ends at the time limit", async () => {
    await expect(workspace().call("bash", { command: "sleep 600", timeout: 0.05 })).rejects.toThrow(
      /time limit of 0.05/,
    );
  });

  test("cuts 20 MB on one line, and keeps all of it in a file", { timeout: 30_000 }, async () => {
    const { text, details } = await workspace().call("bash", { command: "head -c 20000000 /dev/zero | tr '\\0' x" });
    expect(text.length).toBeLessThan(52_000);
    expect(details).toMatchObject({ truncation: { lastLinePartial: true, totalBytes: 20_000_000 } });
    expect(statSync(overflowFileOf(text)).size).toBe(20_000_000);
  });

  test("keeps the last lines", async () => {
    const { text } = await workspace().call("bash", { command: "seq 3000" });
    expect(text).toMatch(/^1001\n.*\n3000\n\n\[These are the last 2000 of 3000 lines/s);
    expect(existsSync(overflowFileOf(text))).toBe(true);
  });
});

test("output is plain text wherever its pieces are split", () => {
  const output = new CommandOutput();
  for (const byte of Buffer.from("\x1b[31mré\x1b[0m\0d\r\n")) output.append(Buffer.of(byte));
  output.close();
  expect(output.shown.content).toBe("réd\n");
});

describe("output is what a terminal would show", () => {
  const log = "line\n".repeat(300);
  test.each([
    ["a progress line", "1%\r50%\r100%\ndone\n", "100%\ndone\n"],
    ["a last frame that ends in a return", "1%\r100%\r", "100%"],
    ["a shorter frame", "abcdef\rxy\n", "xycdef\n"],
    ["an erased line", "working\r\x1b[Kok\nbusy\x1b[2K\x1b[1Gok\n", "ok\nok\n"],
    ["a spinner", "wait |\b/\b-\bok\n", "wait ok\n"],
    ["several lines redrawn", `${log}a 1%\nb 1%\n\x1b[2Aa 99%\n\x1b[2Kb ok\n`, `${log}a 99%\nb ok\n`],
    ["a display taken down", "a\nb\nc\n\x1b[3F\x1b[Jend\n", "end\n"],
    ["a display erased line by line", "a\nb\n\x1b[2K\x1b[1A\x1b[2K\x1b[1A\x1b[2K\x1b[Gend\n", "end\n"],
    ["a saved cursor", "n: \x1b710\x1b820\n", "n: 20\n"],
    ["a cleared screen", "old\nold\n\x1b[2J\x1b[3J\x1b[Hnew\n", "new\n"],
    ["titles and links", "\x1b]0;title\x07\x1b[?25l\x1b]8;;file:///a\x1b\\a\x1b]8;;\x1b\\\n", "a\n"],
    ["tabs and doubled returns", "\ta\r\r\n\r\nb\r\n", "\ta\n\nb\n"],
    ["half of an emoji overwritten", "😀!\rx\n", "x !\n"],
    ["more frames than fit the limit", `${"downloading\r".repeat(6000)}\x1b[Kok\n`, "ok\n"],
  ])("%s", (_name, printed, content) => {
    const bytes = Buffer.from(printed);
    for (const size of [1, bytes.length]) {
      const output = new CommandOutput();
      for (let at = 0; at < bytes.length; at += size) output.append(bytes.subarray(at, at + size));
      output.close();
      expect(output.shown).toMatchObject({ content, truncated: false });
      expect(output.overflow).toEqual({});
    }
  });
});

test("a user's command streams, and stopping it keeps its output", async () => {
  const stop = new AbortController();
  const options = { settings: { shellCommandPrefix: "word=hi" }, signal: stop.signal, onChunk: () => stop.abort() };
  const result = await runUserCommand("echo $word; exec sleep 600", workspace().cwd, options);
  expect(result).toEqual({ output: "hi\n", exitCode: undefined, cancelled: true, truncated: false });
});

test.each([
  ["sh", ["-c", "echo a; echo b >&2; exit 2"], {}, { stdout: "a\n", stderr: "b\n", code: 2, killed: false }],
  ["sleep", ["600"], { timeout: 20 }, { code: 143, killed: true }],
  ["yes", [], { maxBuffer: 4 }, { stdout: "y\ny\n", killed: true, truncated: true }],
  ["./missing", [], {}, { code: 1, killed: false, stderr: "spawn ./missing ENOENT" }],
])("exec %s", async (command, args, options, expected) => {
  expect(await exec(command, args, workspace().cwd, options)).toMatchObject(expected);
});

describe.runIf(process.platform === "linux")("streams on Linux", () => {
  test("exec gets more than a pipe holds from a program that exits at once", async () => {
    const { stdout } = await exec(process.execPath, ["-e", "console.log('x'.repeat(180_000)); process.exit()"], "/");
    expect(stdout).toHaveLength(180_001);
  });

  test("pipes are made again after a time when descriptors were short", async () => {
    const script = `
      import { closeSync, openSync } from "node:fs";
      import { takePipes } from "./pipes.mjs";
      const held = [];
      try { for (;;) held.push(openSync("/dev/null")); } catch {}
      const { length } = await takePipes(2);
      held.forEach((fd) => closeSync(fd));
      console.log(length, (await takePipes(2)).length);`;
    const { call, path } = workspace({ "main.mjs": script });
    await build({
      entryPoints: ["src/tools/shell/pipes.ts"],
      bundle: true,
      platform: "node",
      format: "esm",
      outfile: path("pipes.mjs"),
    });
    expect((await call("bash", { command: `ulimit -n 100; "${process.execPath}" main.mjs` })).text).toBe("0 2\n");
  });
});
