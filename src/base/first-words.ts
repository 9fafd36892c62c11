/** The beginning of a text, on one line. */
export function firstWords(text: string, length: number): string {
  const line = text
    .trimStart()
    .slice(0, 4 * length)
    .replace(/\s+/g, " ")
    .trim();
  const characters = [...line];
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : line;
}
