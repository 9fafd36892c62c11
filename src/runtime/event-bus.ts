import type { Disposable } from "../base/emitter.ts";
import type { CallSite } from "./call-site.ts";
import type { Extension } from "./extension.ts";

interface Subscriber {
  extension: Extension;
  handler: (data: unknown) => unknown;
}

/** `pi.events`: how the extensions of one session talk to each other. */
export class EventBus {
  readonly #calls: CallSite;
  readonly #channels = new Map<string, readonly Subscriber[]>();

  constructor(calls: CallSite) {
    this.#calls = calls;
  }

  on(extension: Extension, channel: string, handler: Subscriber["handler"]): Disposable {
    const subscriber = { extension, handler };
    this.#channels.set(channel, [...(this.#channels.get(channel) ?? []), subscriber]);
    return {
      dispose: () => {
        const rest = this.#channels.get(channel)?.filter((other) => other !== subscriber) ?? [];
        if (rest.length > 0) this.#channels.set(channel, rest);
        else this.#channels.delete(channel);
      },
    };
  }

  /** Calls the handlers at once and does not wait for them. */
  emit(channel: string, data: unknown): void {
    for (const { extension, handler } of this.#channels.get(channel) ?? []) {
      void this.#calls.attempt({ extension, activity: `pi.events "${channel}"` }, () => handler(data));
    }
  }
}
