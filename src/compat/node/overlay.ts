/**
 * A view of a shared object in which some members differ. Writes to those members stay in the view, and everything
 * else is the shared object's.
 */
export function overlay<T extends object>(shared: T, own: Record<string, unknown>): T {
  const holder = (key: string | symbol): object => (Object.hasOwn(own, key) ? own : shared);
  return new Proxy(shared, {
    get: (_, key): unknown => Reflect.get(holder(key), key),
    set: (_, key, value) => Reflect.set(holder(key), key, value),
  });
}

/** Lets `import name from "node:…"` give the module itself, as it does for Node's own. */
export function asModule<T extends object>(shared: T, own: Record<string, unknown>): T {
  const module = overlay(shared, own);
  Object.assign(own, { __esModule: true, default: module });
  return module;
}
