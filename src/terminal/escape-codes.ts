/* oxlint-disable no-control-regex -- escape codes are this file's subject */

/** A control sequence, a control string with its ending, any other escape, or a lone control character. */
const CONTROL =
  /\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]_P^X][^\x07\x1b]*(?:\x07|\x1b\\)?|\x1b[ -/]*[0-~]?|[\0-\x08\x0b-\x1f\x7f-\x9f]/g;
const STYLE_OR_LINK = /^\x1b(?:\[[\d;:]*m|\]8;[^\x07\x1b]*(?:\x07|\x1b\\))$/;

export function plainText(text: string): string {
  return text.replace(CONTROL, "");
}

/** Takes out colours alone. In text that the user must judge, other codes are for making visible, not for hiding. */
export function unstyled(text: string): string {
  return text.replace(/\x1b\[[\d;:]*m/g, "");
}

/** Keeps colours and links. Nothing is left that would move a cursor, set a title or write to a clipboard. */
export function styledText(text: string): string {
  return text.replace(CONTROL, (code) => (STYLE_OR_LINK.test(code) ? code : "")).replaceAll("\t", "   ");
}
