import { basename } from "node:path";
import { common, createLowlight } from "lowlight";
import type { ThemeColor } from "../api/index.ts";
import { activeTheme } from "./active-theme.ts";

type Lowlight = ReturnType<typeof createLowlight>;
type Node = ReturnType<Lowlight["highlight"]>["children"][number];

const SCOPES: Partial<Record<ThemeColor, string[]>> = {
  syntaxComment: ["comment", "quote", "doctag", "meta"],
  syntaxKeyword: ["keyword", "name", "selector-tag", "section"],
  syntaxFunction: ["title", "function"],
  syntaxVariable: ["variable", "attr", "attribute", "params", "property", "subst"],
  syntaxString: ["string", "regexp"],
  syntaxNumber: ["number", "literal"],
  syntaxType: ["type", "built_in", "class"],
  syntaxOperator: ["operator"],
  syntaxPunctuation: ["punctuation"],
  toolDiffAdded: ["addition"],
  toolDiffRemoved: ["deletion"],
};
const COLOR_OF_CLASS = new Map(
  Object.entries(SCOPES).flatMap(([color, scopes]) => scopes.map((scope) => [`hljs-${scope}`, color as ThemeColor])),
);

/** A language's name and then its file endings, or the whole names of files that have none. */
const LANGUAGES = `typescript ts tsx mts cts; javascript js jsx mjs cjs; python py; ruby rb; rust rs; go go; java java;
  kotlin kt kts; swift swift; c c h; cpp cpp cc cxx hpp; csharp cs; php php; bash sh bash zsh; fish fish; powershell ps1;
  sql sql; html html htm; css css; scss scss; sass sass; less less; json json jsonc; yaml yaml yml; toml toml; ini ini;
  xml xml svg; markdown md markdown; dockerfile dockerfile; makefile makefile mk; cmake cmake; lua lua; perl pl perl;
  r r; scala scala; clojure clj; elixir ex exs; erlang erl; haskell hs; ocaml ml; vim vim; graphql graphql;
  protobuf proto; hcl tf hcl; diff diff patch`;
const LANGUAGE_OF_ENDING = new Map(
  LANGUAGES.split(/;\s+/).flatMap((row) => {
    const [language, ...endings] = row.split(" ");
    return endings.map((ending) => [ending, language]);
  }),
);

export function getLanguageFromPath(path: string): string | undefined {
  return LANGUAGE_OF_ENDING.get(basename(path).toLowerCase().split(".").pop() ?? "");
}

let lowlight: Lowlight | undefined;

/** One string for each line of the code. Each opens and closes its own colours. */
export function highlightCode(code: string, language?: string): string[] {
  lowlight ??= createLowlight(common);
  const known = language !== undefined && lowlight.registered(language);
  const painted = known ? paint(lowlight.highlight(language, code).children) : paintText(code, "mdCodeBlock");
  return painted.split("\n");
}

function paint(nodes: readonly Node[], color?: ThemeColor): string {
  const parts = nodes.map((node) => {
    if (node.type === "text") return color ? paintText(node.value, color) : node.value;
    if (node.type !== "element") return "";
    return paint(node.children, COLOR_OF_CLASS.get(String([node.properties.className].flat()[0])) ?? color);
  });
  return parts.join("");
}

/** Colours each line by itself, since no style lasts beyond the end of a line. */
export function paintText(text: string, color: ThemeColor): string {
  return text.replace(/[^\n]+/g, (line) => activeTheme.fg(color, line));
}
