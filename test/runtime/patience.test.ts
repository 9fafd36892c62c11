import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { inline, load } from "./load.ts";

const forever = () => new Promise<never>(() => {});
const START = { type: "agent_start" } as const;

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("after ten seconds a handler is named, and no longer once it ends", async () => {
  const slow = () => new Promise<void>((resolve) => setTimeout(resolve, 60_000));
  const { runner, errors } = await load(inline((pi) => void pi.on("agent_start", slow)));
  const changed = vi.fn();
  runner.calls.onDidChangeStalled(changed);
  void runner.emit(START);
  await vi.advanceTimersByTimeAsync(9_500);
  expect(runner.calls.stalled).toEqual([]);
  await vi.advanceTimersByTimeAsync(500);
  expect(runner.calls.stalled).toMatchObject([{ extension: { name: "a" }, activity: "agent_start" }]);
  await vi.advanceTimersByTimeAsync(50_000);
  expect([runner.calls.stalled, errors, changed.mock.calls.length, vi.getTimerCount()]).toEqual([[], [], 2, 0]);
});

test("time spent in a dialog is not held against a handler", async () => {
  const confirm = () => new Promise((resolve) => setTimeout(resolve, 60_000, true));
  const { runner, bind } = await load(
    inline((pi) => void pi.on("agent_start", (_event, ctx) => ctx.ui.confirm("Sure?", "").then(forever))),
    { ui: { confirm } },
  );
  bind();
  void runner.emit(START);
  await vi.advanceTimersByTimeAsync(69_000);
  expect(runner.calls.stalled).toEqual([]);
  await vi.advanceTimersByTimeAsync(1_500);
  expect(runner.calls.stalled).toHaveLength(1);
});

test("Stop gives up on a stuck handler once, however often it is called", async () => {
  const { runner, errors } = await load(inline((pi) => void pi.on("agent_start", forever)));
  runner.calls.stop();
  const first = runner.emit(START);
  await vi.advanceTimersByTimeAsync(2_000);
  await first;
  await runner.emit(START);
  expect(errors).toMatchObject([
    { extensionPath: "/a.ts", event: "agent_start", error: expect.stringContaining("Stop") },
  ]);
});

test("a factory that never ends is given up on, and what it registers later is refused", async () => {
  let register!: () => void;
  const loading = load(
    inline(
      (pi) => {
        register = () => pi.registerCommand("late", { handler: forever });
        return forever();
      },
      () => {},
    ),
  );
  await vi.advanceTimersByTimeAsync(15_000);
  const { failures, extensions } = await loading;
  expect(failures).toMatchObject([{ error: { extensionPath: "/a.ts", error: expect.stringContaining("15 seconds") } }]);
  expect(extensions).toMatchObject([{ name: "b" }]);
  expect(register).toThrow("not loaded");
});

test("a shutdown handler that never ends is given up on, and the next one runs", async () => {
  const next = vi.fn();
  const { runner, errors } = await load(
    inline(
      (pi) => void pi.on("session_shutdown", forever),
      (pi) => void pi.on("session_shutdown", next),
    ),
  );
  const shutdown = runner.emit({ type: "session_shutdown", reason: "quit" });
  await vi.advanceTimersByTimeAsync(5_000);
  await shutdown;
  expect(errors).toMatchObject([{ extensionPath: "/a.ts", event: "session_shutdown" }]);
  expect(next).toHaveBeenCalledOnce();
});
