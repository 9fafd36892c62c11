import { isKeyRelease, type KeyId, matchesKey } from "@earendil-works/pi-tui";
import { expect, test } from "vitest";
import { keyId } from "../../../src/protocol/extension-input.ts";
import { encodeKey, keyIdsOf, type Stroke } from "../../../src/webview/surfaces/keys.ts";

const stroke = (key: string, code: string, ...held: string[]): Stroke => ({
  key,
  code,
  ctrlKey: held.includes("ctrl"),
  altKey: held.includes("alt"),
  shiftKey: held.includes("shift"),
  metaKey: held.includes("super"),
});

const NAMED = "Enter Tab Backspace Delete Insert Home End PageUp PageDown ArrowUp ArrowDown ArrowLeft ArrowRight";
const KEYS = [
  ...NAMED.split(" ").map((key) => [key.replace("Arrow", "").toLowerCase(), key, key] as const),
  ..."abcdefghijklmnopqrstuvwxyz".split("").map((key) => [key, key, `Key${key.toUpperCase()}`] as const),
  ["space", " ", "Space"],
  ["/", "/", "Slash"],
  ["1", "1", "Digit1"],
] as const;
const MODIFIERS = [[], ["ctrl"], ["alt"], ["super"], ["ctrl", "shift"], ["ctrl", "alt"], ["ctrl", "alt", "shift"]];

test.each(MODIFIERS.map((held) => [held]))("pi-tui knows every key, pressed and released, with %j", (held) => {
  const wrong = KEYS.filter(([name, key, code]) => {
    const id = [...held, name].join("+") as KeyId;
    const event = stroke(key, code, ...held);
    const [press = "", release = ""] = [encodeKey(event), encodeKey(event, true)];
    const named = keyIdsOf(event).includes(keyId(id));
    return !(
      named &&
      matchesKey(press, id) &&
      !isKeyRelease(press) &&
      matchesKey(release, id) &&
      isKeyRelease(release)
    );
  });
  expect(wrong).toEqual([]);
});

test("so it does the function keys", () => {
  for (let n = 1; n <= 12; n++)
    expect(matchesKey(encodeKey(stroke(`F${n}`, `F${n}`)) ?? "", `f${n}` as KeyId)).toBe(true);
});

test.each([
  [stroke("Escape", "Escape"), "\x1b"],
  [stroke("Enter", "Enter", "shift"), "\x1b[13;2u"],
  [stroke("Tab", "Tab", "shift"), "\x1b[Z"],
  [stroke("с", "KeyC", "ctrl"), "\x03"],
  [stroke("Shift", "ShiftLeft", "shift"), undefined],
])("%j is sent as %j", (event, data) => expect(encodeKey(event)).toBe(data));

test("a shortcut may be spelled in any order, and by either character of its key", () => {
  expect(["Shift+Ctrl+Return", "ctrl++"].map(keyId)).toEqual(["ctrl+shift+enter", "ctrl++"]);
  expect(keyIdsOf(stroke("!", "Digit1", "ctrl", "shift"))).toEqual(["ctrl+shift+1", "ctrl+!"]);
});
