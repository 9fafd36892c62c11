/** The cards of Never Again. Only one that asks for text takes the keyboard, so no stray Enter runs or saves anything. */
import { makeVisible } from "../../approvals/visible-text.ts";
import { firstWords } from "../../base/first-words.ts";
import type { Card, Choice } from "../../protocol/cards.ts";
import { describeCall, type Incident } from "./incidents.ts";
import { meaningOf } from "./rules.ts";
import type { Stop } from "./trial.ts";
import type { Draft } from "./unfinished.ts";

export type Question = Omit<Card, "id" | "kind">;

const LABELS = {
  draft: "Draft a Guard",
  retry: "Try Again",
  ownRule: "Write a Rule",
  pickModel: "Pick Model…",
  fix: "Have It Fixed",
  extension: "Use an Extension",
  try: "Try on Past Chats",
  addRules: "Add to Settings",
  accept: "Accept",
  showCalls: "Show Calls",
  edit: "Edit",
  open: "Open in Editor",
  done: "Done",
  reword: "Change Sentence",
  discard: "Discard",
};
export type Answer = keyof typeof LABELS;

const MAX_CALL_LENGTH = 600;

/** The first is the main one. */
const buttons = (...ids: Answer[]): Choice[] => ids.map((id, at) => ({ id, label: LABELS[id], primary: at === 0 }));
const links = (...ids: Answer[]): Choice[] => ids.map((id) => ({ id, label: LABELS[id] }));

function bodyOf({ kind, text }: Draft): Card["body"] {
  return { type: "code", text: makeVisible(text.trimEnd()), language: kind === "extension" ? "typescript" : undefined };
}

export function whichCall(incidents: readonly Incident[]): Question {
  const choices = incidents.map(({ address, call, undone }) => ({
    id: address,
    label: `${undone ? "Undone" : "Denied"}: ${makeVisible(firstWords(describeCall(call), 100))}`,
  }));
  return { title: "Which call do you mean?", choices, layout: "list", takesFocus: true };
}

export function whichSentence({ call }: Incident, sentence: string): Question {
  return {
    title: "What must never happen?",
    detail: "Say it in a sentence. Pier drafts a deny rule or an extension, for you to check.",
    body: { type: "code", text: makeVisible(firstWords(describeCall(call), MAX_CALL_LENGTH)) },
    field: { multiline: false, value: sentence, placeholder: "Never…" },
    choices: buttons("draft"),
    takesFocus: true,
  };
}

export function noDraft(cause: string): Question {
  return {
    title: `No guard was drafted\n${cause}`,
    choices: buttons("retry", "ownRule"),
    links: links("pickModel", "reword"),
  };
}

export function faulty(draft: Draft, problem: string): Question {
  return {
    title: `This draft does not work\n${makeVisible(problem)}`,
    body: bodyOf(draft),
    choices: buttons("fix", "discard"),
    links: links(draft.kind === "rules" ? "edit" : "open", "reword"),
  };
}

export function editing(draft: Draft): Question {
  const isRules = draft.kind === "rules";
  return {
    title: isRules ? "Edit the deny rules" : "Edit the extension",
    detail: isRules
      ? "One on each line, such as git push, edit:*.lock or tool:NAME."
      : "Here or in its tab. Nothing runs meanwhile.",
    field: { multiline: true, value: draft.text },
    choices: buttons("done"),
    takesFocus: isRules,
  };
}

export function addRules(rules: readonly string[], past: readonly string[], file: string): Question {
  const explained = [...new Set(rules.map(meaningOf))].map((meaning) =>
    [`# ${meaning}`, ...rules.filter((rule) => meaningOf(rule) === meaning)].join("\n"),
  );
  return {
    title: `${rules.length === 1 ? "Add this deny rule?\nIt denies" : "Add these deny rules?\nThey deny"} that call.\n${past.join(" ")}`,
    detail: `For ${file}`,
    body: bodyOf({ kind: "rules", text: explained.join("\n\n") }),
    choices: buttons("addRules", "discard"),
    links: links("showCalls", "edit", "extension", "reword"),
  };
}

export function tryExtension(draft: Draft): Question {
  // The card scrolls, so it says how much there is.
  const lines = draft.text.trimEnd().split("\n").length;
  return {
    title: `Try this extension?\nRead ${lines > 1 ? `all ${lines} lines` : "it"} first: none of it has run. Trying runs it with your permissions, on that call and on past chats.`,
    body: bodyOf(draft),
    choices: buttons("try", "discard"),
    links: links("open", "reword"),
  };
}

export function acceptExtension(
  files: readonly { label: string; text: string }[],
  stop: Stop,
  past: readonly string[],
): Question {
  const text = files.map(({ label, text }) => `// ${label}\n${text}`).join("\n");
  return {
    title: `Accept this extension?\nIt ${stop === "ask" ? "asks before" : "blocks"} that call.\n${past.join(" ")}`,
    detail: "Accept saves it with the test below it, and loads it.",
    body: bodyOf({ kind: "extension", text }),
    choices: buttons("accept", "discard"),
    links: links("open", "reword"),
  };
}
