/** The page's end of the link to the extension host. */
import { useEffect, useEffectEvent, useSyncExternalStore } from "react";
import type { HostMessage, Request, Signal, State, WebviewMessage } from "../../protocol/channel.ts";
import { Store } from "./store.ts";

declare function acquireVsCodeApi(): { postMessage(message: WebviewMessage): void; setState(state: unknown): void };

const vscode = acquireVsCodeApi();
const states = new Store<Record<string, unknown>>({});
const signals = new EventTarget();
const pending = new Map<number, (response: Extract<HostMessage, { type: "response" }>) => void>();
let nextRequestId = 0;
let clockOffset = 0;
let addressee = "";

/** The page starts before the host has. Until then each state has its initial value, and requests wait. */
export const untilConnected = new Promise<void>((resolve) => states.subscribe(resolve));

export const isConnected = (): boolean => addressee !== "";

/** Announces the page. `onConnect` runs each time that it must reset, which may be for another chat. */
export function connect(onConnect: (from: string) => void): void {
  window.addEventListener("message", ({ data }: MessageEvent<HostMessage[]>) => {
    for (const message of Array.isArray(data) ? data : []) {
      receive(message);
      if (message.type === "connect") onConnect(message.from);
    }
  });
  vscode.postMessage({ type: "ready" });
}

function receive(message: HostMessage): void {
  switch (message.type) {
    case "connect":
      pending.clear();
      addressee = message.from;
      clockOffset = message.now - Date.now();
      return states.set(message.states);
    case "state":
      return states.set({ ...states.get(), [message.name]: message.value });
    case "signal":
      return void signals.dispatchEvent(new CustomEvent(message.name, { detail: message.payload }));
    case "response":
      pending.get(message.id)?.(message);
      pending.delete(message.id);
  }
}

export async function request<Params, Result>({ name }: Request<Params, Result>, params: Params): Promise<Result> {
  await untilConnected;
  const id = nextRequestId++;
  vscode.postMessage({ type: "request", to: addressee, id, name, params });
  return await new Promise((resolve, reject) =>
    pending.set(id, ({ result, error }) =>
      error === undefined ? resolve(result as Result) : reject(new Error(error)),
    ),
  );
}

export function hostState<Value>({ name, initial }: State<Value>): Value {
  return (states.get()[name] as Value | undefined) ?? initial;
}

export function useHostState<Value>(state: State<Value>): Value {
  return useSyncExternalStore(states.subscribe, () => hostState(state));
}

export function useIsConnected(): boolean {
  return useSyncExternalStore(states.subscribe, isConnected);
}

/** Returns the way to stop listening. */
export function onSignal<Payload>({ name }: Signal<Payload>, listener: (payload: Payload) => void): () => void {
  const call = (event: Event): void => listener((event as CustomEvent<Payload>).detail);
  signals.addEventListener(name, call);
  return () => signals.removeEventListener(name, call);
}

export function useSignal<Payload>(signal: Signal<Payload>, listener: (payload: Payload) => void): void {
  const call = useEffectEvent(listener);
  useEffect(() => onSignal(signal, (payload) => call(payload)), [signal]);
}

/** The time on the host, which may be another machine. */
export function hostNow(): number {
  return Date.now() + clockOffset;
}

/** What VS Code hands back to the host when it restores this page's tab. */
export function saveForRestore(state: unknown): void {
  vscode.setState(state);
}
