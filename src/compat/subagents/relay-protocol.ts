/**
 * How a child process talks to the chat that started it. Each request has a connection of its own, so closing that
 * cancels it. Both ends write JSON, a value to a line.
 */
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import type { Api, AssistantMessageEvent, Model, SimpleStreamOptions, TranscriptContext } from "@earendil-works/pi-ai";
import { asLine } from "../../base/json-lines.ts";
import type { Block, PlannedRequest } from "../../session/host.ts";
import type { Action, CallInfo, OpenedPath, Permit } from "../../tools/action.ts";
import type { TextFile } from "../../tools/environment.ts";

export interface RelayedProvider {
  id: string;
  name: string;
  models: readonly Model<Api>[];
}

export interface Inheritance {
  /** `undefined` if the folder has nothing to load. */
  trusted: boolean | undefined;
  restricted: boolean;
  isSandboxed: boolean;
  ripgrepPath?: string;
  /** Keys that the chat was given for this run alone. */
  apiKeys: [provider: string, key: string][];
  /** Providers that are code in the chat's process, such as the editor's own models. */
  providers: RelayedProvider[];
}

interface SandboxedCommand {
  call: Omit<CallInfo, "signal">;
  shellPath?: string;
  opened?: OpenedPath;
  command: string;
  cwd: string;
  timeout?: number;
  env?: NodeJS.ProcessEnv;
  /** The child follows what the command leaves running. */
  follows: boolean;
}

/** What a guard asks about a tool call. */
export type Question = { title: string; timeout?: number } & (
  { method: "confirm"; message: string } | { method: "select"; options: string[] }
);

/** What each request takes, and the values that come back. */
export interface Requests {
  /** Lasts as long as the child. Its second value asks the child to end. One that `idles` says when it works. */
  join: [{ cwd: string; pid: number; idles: boolean }, Inheritance | "stop"];
  /** The child works until the connection closes. */
  work: [object, void];
  ask: [Question, boolean | string | undefined];
  /** The answer also brings the chat's mode up to date. */
  check: [{ action: Action; call: Omit<CallInfo, "signal"> }, { permit: Permit; isSandboxed: boolean }];
  /** Runs in the chat's sandbox, so that both reach the same servers. Its output comes in base 64. */
  command: [SandboxedCommand, { output: string } | { leftRunning: number } | { exitCode: number | null }];
  /** Answered when the call may start. It has ended when the connection closes. */
  effect: [{ call: Omit<CallInfo, "signal"> }, void];
  admit: [PlannedRequest, boolean];
  charge: [{ cost: number; provider: string }, void];
  block: [Block, void];
  readFile: [{ path: string }, TextFile | undefined];
  writeFile: [{ path: string; text: string; base: TextFile | undefined }, void];
  unsavedFiles: [object, string[]];
  secretKeys: [object, string[]];
  getSecret: [{ key: string }, string | undefined];
  storeSecret: [{ key: string; value: string }, void];
  deleteSecret: [{ key: string }, void];
  stream: [{ model: Model<Api>; context: TranscriptContext; options: SimpleStreamOptions }, AssistantMessageEvent];
}

export type Method = keyof Requests;
export type Params<Name extends Method> = Requests[Name][0];
export type Value<Name extends Method> = Requests[Name][1];

export interface Request<Name extends Method = Method> {
  token: string;
  method: Name;
  params: Params<Name>;
}

export type Reply<Name extends Method = Method> = { value: Value<Name> } | { error: string };

export function send(socket: Socket, message: Request | Reply): void {
  if (socket.writable) socket.write(asLine(JSON.stringify(message)));
}

export async function* receive<Message>(socket: Socket): AsyncGenerator<Message, undefined> {
  const lines = createInterface({ input: socket });
  socket.once("close", () => lines.close());
  for await (const line of lines) yield JSON.parse(line) as Message;
}
