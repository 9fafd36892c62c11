/** Gives `text` the line ending found at `position` in `original`. If that has none, `text` keeps its own. */
export function withLineEndingsOf(original: string, text: string, position = 0): string {
  const next = original.indexOf("\n", position);
  const lineBreak = next >= 0 ? next : original.lastIndexOf("\n");
  return lineBreak < 0 ? text : text.replace(/\r?\n/g, original[lineBreak - 1] === "\r" ? "\r\n" : "\n");
}
