export const LAST_WORDS = "That is all.";

const section = (n: number) => `## Step ${n}

The **parser** in \`src/parse${n}.ts:12\` reads each line once, and keeps *only* what [the format](https://example.com) needs.

- It skips blank lines.
- It reports the first error, with its column.

\`\`\`ts
export function parse${n}(lines: string[]): number {
  return lines.filter((line) => line.trim() !== "").length;
}
\`\`\`

| Input | Result |
| --- | --- |
| empty | 0 |
| step | ${n} |

`;

/** Markdown of exactly this length, with headings, lists, code and tables. It streams four characters at a time. */
export function longReply(length: number): string {
  let text = "";
  for (let n = 0; text.length + section(n).length + LAST_WORDS.length <= length; n++) text += section(n);
  return text.padEnd(length - LAST_WORDS.length, "\n") + LAST_WORDS;
}
