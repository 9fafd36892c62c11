import { once } from "node:events";
import { asLine } from "../../base/json-lines.ts";
import { toJson } from "../../base/storable.ts";

/** How much may wait for the client to read it before Pier slows down. */
const MAX_BACKLOG = 8_000_000;

/** Standard output, kept for the protocol's records. */
export class Outlet {
  readonly #write = process.stdout.write.bind(process.stdout);
  /** The client has closed its end. */
  readonly broken = new Promise<void>((resolve) => process.stdout.once("error", () => resolve()));

  constructor() {
    // An extension's packages, and modules that Node loads itself, print to the real console.
    process.stdout.write = process.stderr.write.bind(process.stderr);
  }

  get isClogged(): boolean {
    return process.stdout.writableLength > MAX_BACKLOG;
  }

  send(record: object): void {
    this.sendJson(toJson(record));
  }

  sendJson(json: string): void {
    this.#write(asLine(json));
  }

  /** Waits for a client that has fallen behind, or for the signal. */
  async room(signal: AbortSignal): Promise<void> {
    if (this.isClogged) await once(process.stdout, "drain", { signal }).catch(() => undefined);
  }

  flush(): Promise<unknown> {
    return new Promise((flushed) => this.#write("", flushed));
  }
}
