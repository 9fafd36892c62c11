/** Adds the text of each GitHub issue that a message names, as `#12` or by its address. Needs the `gh` command. */
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

const CODE = /```[^]*?```|`[^`\n]*`/g;
const ISSUE = /https:\/\/github\.com\/[\w.-]+\/[\w.-]+\/(?:issues|pull)\/\d+|(?<![^\s(])#[1-9]\d*\b/g;
const MAX_ISSUES = 5;
const MAX_CHARS = 8_000;

export default function (pi: ExtensionAPI) {
  pi.on("input", async ({ text, source }, ctx) => {
    if (source === "extension") return;
    const links = [...new Set(text.replace(CODE, "").match(ISSUE))];
    if (links.length > MAX_ISSUES) ctx.ui.notify(`Only the first ${MAX_ISSUES} issues are added.`, "warning");

    const expand = async (link: string) => {
      const args = ["issue", "view", link.replace("#", ""), "--json", "title,body,url"];
      const { code, stdout, stderr } = await pi.exec("gh", args, { timeout: 10_000 });
      if (code !== 0 || !stdout) {
        ctx.ui.notify(`${link} was not added: ${stderr.trim() || "gh is missing or did not answer."}`, "warning");
        return "";
      }
      const { title, body, url } = JSON.parse(stdout) as { title: string; body: string; url: string };
      // Quoted, because anyone can write an issue.
      const clipped = body.length > MAX_CHARS ? `${body.slice(0, MAX_CHARS)}…` : body;
      return `\n\nQuoted from ${url}:\n${`${title}\n\n${clipped}`.replace(/\r\n?/g, "\n").replace(/^/gm, "> ")}`;
    };

    const quotes = (await Promise.all(links.slice(0, MAX_ISSUES).map(expand))).join("");
    return quotes ? { action: "transform", text: text + quotes } : undefined;
  });
}
