import { Marked } from "marked";
import type { SessionEntry } from "../api/index.ts";
import { exportMarkdown } from "./markdown-export.ts";

/** HTML in a message stays text. */
const markdown = new Marked({ tokenizer: { html: () => undefined, tag: () => undefined } });

const STYLE = `:root { color-scheme: light dark }
body { font: 1rem/1.5 system-ui; max-width: 50rem; margin: 2rem auto; padding: 0 1rem }
pre { padding: 0.75rem; white-space: pre-wrap; background: #8882 }`;

/** The Markdown export as a page of its own, which runs no script and loads nothing. */
export function exportHtml(title: string, branch: readonly SessionEntry[]): string {
  return `<!doctype html>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title.replace(/[&<]/g, (mark) => `&#${mark.charCodeAt(0)};`)}</title>
<style>${STYLE}</style>
${markdown.parse(exportMarkdown(title, branch), { async: false })}`;
}
