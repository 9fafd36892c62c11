/** Turns the browser's key events into what a terminal would send. */
import { keyId } from "../../protocol/extension-input.ts";

export type Stroke = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "altKey" | "shiftKey" | "metaKey">;

/** Keys that are sent as `CSI number ; modifiers final`. */
const FUNCTIONAL: Record<string, [number, string]> = {
  ArrowUp: [1, "A"],
  ArrowDown: [1, "B"],
  ArrowRight: [1, "C"],
  ArrowLeft: [1, "D"],
  End: [1, "F"],
  Home: [1, "H"],
  Insert: [2, "~"],
  Delete: [3, "~"],
  PageUp: [5, "~"],
  PageDown: [6, "~"],
  ...Object.fromEntries(
    [11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24].map((code, at) => [`F${at + 1}`, [code, "~"]]),
  ),
};

const CONTROLS: Record<string, string> = { Enter: "\r", Tab: "\t", Escape: "\x1b", Backspace: "\x7f" };

/** With Ctrl these letters would be taken for Backspace, Tab and Enter. */
const AMBIGUOUS_LETTERS = "hijm";

const isCharacter = (key: string): boolean => /^.$/u.test(key);

/** The key's own character. For a letter of another alphabet, or one changed by Option, it is the Latin one there. */
function baseCharacter({ key, code }: Stroke): string {
  const printed = /^(?:Key|Digit)(.)$/.exec(code)?.[1];
  return (/^[a-z]$/i.test(key) ? key : (printed ?? key)).toLowerCase();
}

/** Whether the stroke types a character. On Windows AltGr arrives as Ctrl+Alt, and on a Mac Option types too. */
export function isTyping(event: KeyboardEvent): boolean {
  if (!isCharacter(event.key) || event.metaKey) return false;
  if (event.getModifierState("AltGraph")) return true;
  return !event.ctrlKey && (!event.altKey || navigator.userAgent.includes("Macintosh"));
}

/**
 * Plain keys are sent as every terminal sends them, since components compare them with literals. The rest, and all
 * releases, follow the kitty keyboard protocol. `undefined` is for keys that send nothing, such as Shift.
 */
export function encodeKey(stroke: Stroke, release = false): string | undefined {
  const { key, shiftKey, altKey, ctrlKey, metaKey } = stroke;
  const modifiers = Number(shiftKey) + 2 * Number(altKey) + 4 * Number(ctrlKey) + 8 * Number(metaKey);
  const suffix = `;${modifiers + 1}${release ? ":3" : ""}`;
  const plain = modifiers === 0 && !release;
  const [number, final] = FUNCTIONAL[key] ?? [];
  if (final) return plain ? `\x1b[${final === "~" ? number : ""}${final}` : `\x1b[${number}${suffix}${final}`;

  const character = CONTROLS[key] ?? (isCharacter(key) ? baseCharacter(stroke) : undefined);
  if (character === undefined) return undefined;
  if (!release && modifiers <= 1 && isCharacter(key)) return key;
  if (plain) return character;
  if (!release && modifiers === 1 && key === "Tab") return "\x1b[Z";
  if (!release && modifiers === 4 && /[a-z]/.test(character) && !AMBIGUOUS_LETTERS.includes(character)) {
    return String.fromCharCode(character.charCodeAt(0) - 96);
  }
  return `\x1b[${character.codePointAt(0)}${suffix}u`;
}

/** The names that a shortcut for this stroke may have: `ctrl+shift+1` is also `ctrl+!`. */
export function keyIdsOf(stroke: Stroke): string[] {
  const { key, ctrlKey, altKey, shiftKey, metaKey } = stroke;
  const named = (name: string, shift: boolean): string =>
    keyId([ctrlKey && "ctrl", altKey && "alt", shift && "shift", metaKey && "super", name].filter(Boolean).join("+"));
  if (key === " ") return [named("space", shiftKey)];
  if (!isCharacter(key)) return [named(key.replace(/^Arrow/, ""), shiftKey)];
  return [named(baseCharacter(stroke), shiftKey), ...(/\p{L}/u.test(key) ? [] : [named(key, false)])];
}
