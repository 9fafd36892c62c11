// In scope in every scenario's extensions, along with `fs`.
import { appendFileSync } from "node:fs";

const show = (value) => (typeof value === "string" ? value : String(JSON.stringify(value)));

/** The `[[markers]]` in a value. Nothing else is compared, so each program's wording is its own. */
export const marks = (value) =>
  show(value)
    .match(/\[\[[\w .:=-]+\]\]/g)
    ?.join("") ?? "";

export const log = (...parts) => appendFileSync(process.env.SCENARIO_LOG, `${parts.map(show).join(" ")}\n`);

export async function attempt(action) {
  try {
    await action();
    return "ok";
  } catch {
    return "throws";
  }
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** A tool's result. */
export const say = (text, rest) => ({ content: [{ type: "text", text }], details: {}, ...rest });

export const tool = (name, execute, rest) => ({
  name,
  label: name,
  description: name,
  parameters: { type: "object", properties: { value: { type: "string" } } },
  execute,
  ...rest,
});

export const model = (id, rest) => ({
  id,
  name: id,
  reasoning: false,
  input: ["text"],
  cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
  contextWindow: 128000,
  maxTokens: 4096,
  ...rest,
});

/** Compacts, and waits for the result. */
export const compact = (ctx, options) =>
  new Promise((onComplete, onError) => ctx.compact({ ...options, onComplete, onError }));

/** The entries of the current branch that hold a message of this role. */
export const entriesOf = (ctx, role) => ctx.sessionManager.getBranch().filter((entry) => entry.message?.role === role);
