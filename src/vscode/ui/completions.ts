import type { AutocompleteProvider } from "@earendil-works/pi-tui";
import type { AutocompleteProviderFactory } from "../../api/index.ts";
import type { Caller, CallSite } from "../../runtime/call-site.ts";

/** An extension's layer of suggestions. Where it fails it is reported, and the layer below answers. */
export function guardCompletions(
  calls: CallSite,
  caller: Caller,
  factory: AutocompleteProviderFactory,
): AutocompleteProviderFactory {
  return (below) => {
    const own = calls.attemptSync(caller, () => factory(below));
    if (!own) return below;
    return {
      triggerCharacters: [...new Set([below, own].flatMap(({ triggerCharacters = [] }) => triggerCharacters))],
      async getSuggestions(...args) {
        try {
          return await calls.call(caller, {}, () => own.getSuggestions(...args));
        } catch (thrown) {
          if (!args[3].signal.aborted) calls.report(caller, thrown);
          return await below.getSuggestions(...args);
        }
      },
      applyCompletion: (...args) =>
        calls.attemptSync(caller, () => own.applyCompletion(...args)) ?? below.applyCompletion(...args),
      shouldTriggerFileCompletion: (...args) =>
        calls.attemptSync(caller, () => own.shouldTriggerFileCompletion?.(...args)) ?? true,
    } satisfies AutocompleteProvider;
  };
}
