/** A wrapper such as npm passes Ctrl+C on, though the terminal has already sent it to the whole group. */
const ECHO_MS = 1_000;

/**
 * Calls `end` for the first of each signal. The same signal again kills the process, unless it comes soon enough to be
 * an echo. Returns the way to stop waiting for a first one.
 */
export function onEndSignal(signals: readonly NodeJS.Signals[], end: (signal: NodeJS.Signals) => void): () => void {
  const hear = (signal: NodeJS.Signals): void => {
    // In this order, since a signal kills in any moment in which it has no listener.
    process.on(signal, ignore).off(signal, hear);
    setTimeout(() => process.off(signal, ignore), ECHO_MS).unref();
    end(signal);
  };
  for (const signal of signals) process.on(signal, hear);
  return () => signals.forEach((signal) => process.off(signal, hear));
}

function ignore(): void {}
