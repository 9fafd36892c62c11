// What proper-lockfile uses of signal-exit, without replacing `process.emit`. A lock that a signal leaves goes stale.
/** @param {() => void} listener */
module.exports = (listener) => void process.once("exit", listener);
