import type * as Api from "../../api/index.ts";
import { type ExtensionError, formatExtensionError } from "../../runtime/extension-error.ts";
import type { ExtensionUIHost } from "../../runtime/ui-host.ts";
import { silentUI } from "../../session/headless-ui.ts";
import type { ExtensionScope } from "../scope.ts";

export type GivenBindings = Parameters<Api.AgentSession["bindExtensions"]>[0];

/** The surroundings of a nested session's extensions: none, until its maker gives some in `bindExtensions`. */
export class Bindings implements ExtensionUIHost {
  given: GivenBindings = {};
  readonly #scope: ExtensionScope;

  constructor(scope: ExtensionScope) {
    this.#scope = scope;
  }

  get mode(): Api.ExtensionMode {
    return this.given.mode ?? "print";
  }

  get hasUI(): boolean {
    return this.given.uiContext !== undefined;
  }

  createUI(): Api.ExtensionUIContext {
    return this.given.uiContext ?? silentUI();
  }

  report(error: ExtensionError): void {
    if (this.given.onError) this.given.onError(error);
    else this.#scope.log("error", formatExtensionError(error));
  }

  shutDown(): void {
    this.given.shutdownHandler?.();
  }

  dispose(): void {
    this.given = {};
  }
}
