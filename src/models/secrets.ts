import type { Event } from "../base/emitter.ts";

/** Where keys that are typed into Pier are kept. VS Code's `SecretStorage` is one. */
export interface SecretStore {
  keys(): PromiseLike<string[]>;
  get(key: string): PromiseLike<string | undefined>;
  store(key: string, value: string): PromiseLike<void>;
  delete(key: string): PromiseLike<void>;
  readonly onDidChange: Event<unknown>;
}
