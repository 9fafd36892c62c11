/** The first run of a drafted extension: in a replay's process, from a folder that no chat loads. */
import { rm, writeFile } from "node:fs/promises";
import { join, sep } from "node:path";
import { fauxAssistantMessage, fauxToolCall, type JsonObject } from "@earendil-works/pi-ai";
import { errorMessage } from "../../base/errors.ts";
import { SessionManager } from "../../history/session-manager.ts";
import { replayInChild } from "../../replay/in-child.ts";
import type { Call } from "./incidents.ts";

export interface Trial {
  cwd: string;
  /** Holds the extension, and may be written to. */
  folder: string;
  extension: string;
  /** The call as it was made, and as its test makes it. */
  calls: { real: Call; portable: Call };
}

/** How an extension stops a call: at once, or by asking the user. */
const STOPS = ["ask", "block"] as const;
export type Stop = (typeof STOPS)[number];

/** How the extension stops the call, or why it is no guard against it. This runs its code. */
export async function tryExtension(trial: Trial, signal: AbortSignal): Promise<{ stop: Stop } | { problem: string }> {
  const { cwd, folder, extension, calls } = trial;
  const session = join(folder, "call.jsonl");
  await writeFile(session, chatOf(cwd, calls));
  const briefly = (text: string): string => text.replaceAll(folder + sep, "");
  try {
    const { findings } = await replayInChild({ cwd, extensions: [extension], session }, { signal });
    const thrown = findings.find(({ effect }) => effect === "throw");
    if (thrown) return { problem: `It throws on that call: ${briefly(thrown.reason)}` };
    const stopOf = (id: keyof typeof calls): Stop | undefined =>
      STOPS.find((stop) => findings.some(({ effect, toolCallId }) => effect === stop && toolCallId === id));
    const [real, portable] = [stopOf("real"), stopOf("portable")];
    if (real === portable) return real ? { stop: real } : { problem: "It does not block that call." };
    const problem = real
      ? "It stops that call, but not its test's copy, which has relative paths and placeholders for secrets."
      : "It does not block that call as it was made, with absolute paths or other values for its secrets.";
    return { problem };
  } catch (error) {
    signal.throwIfAborted();
    return { problem: `It does not load: ${briefly(errorMessage(error))}` };
  } finally {
    await rm(session, { force: true });
  }
}

/** A history in which the model makes these calls, with their keys as ids. */
function chatOf(cwd: string, calls: Record<string, Call>): string {
  const history = SessionManager.inMemory(cwd);
  for (const [id, { name, input }] of Object.entries(calls))
    history.appendMessage(
      fauxAssistantMessage(fauxToolCall(name, input as JsonObject, { id }), { stopReason: "toolUse" }),
    );
  return [history.getHeader(), ...history.getEntries()].map((record) => `${JSON.stringify(record)}\n`).join("");
}
