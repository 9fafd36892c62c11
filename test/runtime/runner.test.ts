import { describe, expect, test } from "vitest";
import type { ExtensionAPI, ExtensionContext } from "../../src/api/index.ts";
import { emitProjectTrustEvent, emitSessionShutdownEvent } from "../../src/runtime/runner.ts";
import { headlessUI } from "../../src/session/headless-ui.ts";
import { inline, load } from "./load.ts";

const START = { type: "agent_start" } as const;

/** Loads one extension, and hands out its `pi`. */
async function loadOne(options?: Parameters<typeof load>[1]) {
  let pi!: ExtensionAPI;
  const loaded = await load(
    inline((given) => void (pi = given)),
    options,
  );
  const context = (): ExtensionContext => loaded.runner.createContext(loaded.extensions[0]!);
  return { ...loaded, pi, context };
}

test("actions throw until the session is bound", async () => {
  const { pi, bind } = await loadOne();
  expect(() => pi.getSessionName()).toThrow(/getSessionName.*session_start/);
  bind({ actions: { getSessionName: () => "bound" } });
  expect(pi.getSessionName()).toBe("bound");
});

test("providers wait in order for the session, one bad one stops no other, and later ones apply at once", async () => {
  const { pi, bind, errors } = await loadOne();
  const applied: string[] = [];
  for (const name of ["first", "bad", "second"]) pi.registerProvider(name, {});
  pi.unregisterProvider("first");
  const registerProvider = (name: string) => {
    if (name === "bad") throw new Error("no baseUrl");
    applied.push(`+${name}`);
  };
  bind({ providers: { registerProvider, unregisterProvider: (name) => applied.push(`-${name}`) } });
  pi.registerProvider("late", {});
  expect(applied).toEqual(["+first", "+second", "-first", "+late"]);
  expect(errors).toMatchObject([{ extensionPath: "/a.ts", error: "no baseUrl" }]);
});

test("a context reads the session at each use", async () => {
  const { bind, context } = await loadOne();
  const session = { thinkingLevel: "off" };
  bind({ context: session });
  const kept = context();
  session.thinkingLevel = "high";
  expect(kept.thinkingLevel).toBe("high");
});

test("after invalidate, every member of `pi` and `ctx` says that it is stale, and no event is sent", async () => {
  const { pi, bind, runner, extensions } = await loadOne();
  const heard: unknown[] = [];
  pi.on("agent_start", (event) => void heard.push(event));
  bind();
  const ctx = runner.createCommandContext(extensions[0]!);
  runner.invalidate();
  const { events, ...all } = pi;
  const methods = Object.fromEntries(Object.entries(all).filter(([name]) => !name.endsWith("VirtualModel")));
  for (const stale of [methods, events, ctx]) {
    for (const name of Object.keys(stale)) expect(() => stale[name](), name).toThrow(/stale.*withSession/);
  }
  await runner.emit(START);
  expect(heard).toEqual([]);
});

test("a handler added during a dispatch waits for the next, and unsubscribing removes one registration", async () => {
  const { pi, runner } = await loadOne();
  let calls = 0;
  const count = () => void calls++;
  const leave = pi.on("agent_start", () => {
    leave();
    pi.on("agent_start", count)();
    pi.on("agent_start", count);
    pi.on("agent_start", count)();
  });
  await runner.emit(START);
  expect(calls).toBe(0);
  await runner.emit(START);
  expect(calls).toBe(1);
});

test("dispatches of one event that overlap keep their own results", async () => {
  const { pi, runner } = await loadOne();
  for (const suffix of ["1", "2"]) {
    pi.on("input", async ({ text }) => ({ action: "transform", text: await Promise.resolve(text + suffix) }));
  }
  const outcomes = await Promise.all(["a", "b"].map((text) => runner.emit({ type: "input", text, source: "rpc" })));
  expect(outcomes).toMatchObject([{ text: "a12" }, { text: "b12" }]);
});

test("with no handler, an event's contents are not touched", async () => {
  const { runner } = await loadOne();
  const event = {
    type: "context" as const,
    get messages(): never {
      throw new Error("read");
    },
  };
  expect(await runner.emit(event)).toBeUndefined();
});

test("an unknown event name is accepted", async () => {
  const { failures } = await load(inline((pi) => void pi.on("from_the_future" as "agent_start", () => {})));
  expect(failures).toEqual([]);
});

test("dialogs that overlap make one prompt span", async () => {
  const { pi, bind, context } = await loadOne({ ui: {} });
  const heard: unknown[] = [];
  pi.on("ui_prompt_start", (event) => void heard.push(event));
  pi.on("ui_prompt_end", (event) => void heard.push(event));
  bind();
  await Promise.all([context().ui.confirm("Sure?", ""), context().ui.input("Name")]);
  const span = { reason: "ui_prompt", kind: "confirm", title: "Sure?" };
  expect(heard).toEqual([
    { type: "ui_prompt_start", ...span },
    { type: "ui_prompt_end", ...span },
  ]);
});

test("project_trust is asked without a session", async () => {
  const loaded = await loadOne();
  loaded.pi.on("project_trust", ({ cwd }, ctx) => ({ trusted: cwd === ctx.cwd ? "yes" : "no", remember: true }));
  expect(await emitProjectTrustEvent(loaded, "/work", headlessUI("print"))).toEqual({ trusted: "yes", remember: true });
});

test("the shutdown emitter says whether anyone listened", async () => {
  const { pi, runner } = await loadOne();
  const event = { type: "session_shutdown", reason: "quit" } as const;
  expect(await emitSessionShutdownEvent(runner, event)).toBe(false);
  pi.on("session_shutdown", () => {});
  expect(await emitSessionShutdownEvent(runner, event)).toBe(true);
});

describe("same names", () => {
  const twin = (pi) => {
    pi.registerTool({ name: "twin", parameters: {}, execute() {} });
    pi.registerCommand("twin", { handler() {} });
    pi.registerMessageRenderer("twin", () => undefined);
  };

  test("the first tool and renderer are kept, commands are numbered, and each clash is told", async () => {
    const { registry } = (await load(inline(twin, twin))).runner;
    expect(registry.tools().get("twin")?.extension.name).toBe("a");
    expect(registry.messageRenderers().get("twin")?.extension.name).toBe("a");
    expect([...registry.commands()].map(([name, { extension }]) => [name, extension.name])).toEqual([
      ["twin:1", "a"],
      ["twin:2", "b"],
    ]);
    expect(registry.clashes().map(({ kind }) => kind)).toEqual(["tool", "message renderer", "command"]);
  });

  test("a number is skipped if a command has that name already", async () => {
    const { runner } = await load(
      inline(twin, twin, (pi) => pi.registerCommand("twin:1", { handler: async () => {} })),
    );
    expect([...runner.registry.commands().keys()]).toEqual(["twin:2", "twin:3", "twin:1"]);
  });
});
