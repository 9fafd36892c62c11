/**
 * Copies nested arrays and plain objects. Unlike `structuredClone` it shares strings, so copying a long conversation
 * costs little, and it passes over what an extension may have put in `details`, such as functions.
 */
export function deepCopy<T>(value: T, copies = new Map<unknown, unknown>()): T {
  if (!isContainer(value)) return value;
  if (copies.has(value)) return copies.get(value) as T;
  // Spreading defines the keys first, so that one named "__proto__" stays a key.
  const copy = (Array.isArray(value) ? [...value] : { ...value }) as Record<string, unknown>;
  copies.set(value, copy);
  for (const key of Object.keys(copy)) copy[key] = deepCopy(copy[key], copies);
  return copy as T;
}

function isContainer(value: unknown): value is unknown[] | Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return Array.isArray(value) || prototype === Object.prototype || prototype === null;
}
