import type { ExtensionUIContext, ExtensionUIDialogOptions, Offer } from "../../api/index.ts";
import { firstWords } from "../../base/first-words.ts";
import type { Card } from "../../protocol/cards.ts";
import type { Action } from "../../protocol/chat.ts";
import type { UICaller } from "../../runtime/ui-host.ts";
import { plainText, unstyled } from "../../terminal/escape-codes.ts";
import type { ChatApprovals } from "../approvals/chat-approvals.ts";
import type { CardOptions, OpenCard } from "../chat/cards.ts";
import type { Chat } from "../chat/chat.ts";
import { raise } from "../chat/notifications.ts";
import { FieldTab } from "./field-tab.ts";
import { claimKeyboard } from "./keyboard.ts";

type Dialogs = Pick<ExtensionUIContext, "select" | "confirm" | "input" | "editor" | "notify">;
type Question = Pick<Card, "title" | "detail" | "choices" | "layout" | "field" | "links">;

const SUBMIT = [{ id: "submit", label: "Submit", primary: true }];

/** An extension's questions and notices. `signal` says that its session is over. */
export function createDialogs(chat: Chat, caller: UICaller, signal: AbortSignal): Dialogs {
  const { extension, gate } = caller;
  const source = extension.name;

  const ask = (question: Question, options: CardOptions = {}): OpenCard => {
    const signals = [signal, options.signal, gate?.signal].filter((each) => each !== undefined);
    const card = { ...question, kind: "question", source, toolCallId: gate?.toolCallId } as const;
    return chat.cards.open(
      { ...card, takesFocus: claimKeyboard(chat, caller) },
      { ...options, signal: AbortSignal.any(signals) },
    );
  };

  /** Gives the index of the label that was chosen. */
  const choose = async (question: Omit<Question, "choices">, labels: string[], options?: ExtensionUIDialogOptions) => {
    const choices = labels.map((label, index) => ({ id: String(index), label: plainText(label) }));
    const answer = await ask({ ...question, choices }, options).answer;
    const chosen = choices.find(({ id }) => id === answer?.choice);
    if (chosen) chat.notes.add({ kind: "answer", question: question.title, answer: chosen.label, source });
    return chosen && Number(chosen.id);
  };

  return {
    async select(title, labels, options) {
      const index = await choose({ title: plainText(title), layout: "list" }, labels, options);
      return index === undefined ? undefined : labels[index];
    },

    async confirm(title, message = "", options) {
      return (await choose({ title: plainText(title), detail: plainText(message) }, ["Yes", "No"], options)) === 0;
    },

    // What is typed here may be a secret, so it leaves no line in the chat.
    async input(title, placeholder, options?: ExtensionUIDialogOptions & { password?: boolean }) {
      const isPassword = options?.password ? true : undefined;
      const field = { multiline: false, isPassword, value: "", placeholder: placeholder && plainText(placeholder) };
      const answer = await ask({ title: plainText(title), field, choices: SUBMIT }, options).answer;
      return answer && (answer.text ?? "");
    },

    async editor(title, prefill = "") {
      const tab = new FieldTab();
      const links = [{ id: "tab", label: "Open in Editor" }];
      const card: OpenCard = ask(
        { title: plainText(title), field: { multiline: true, value: prefill }, choices: SUBMIT, links },
        { onLink: (_id, text = prefill) => void chat.attempt(() => tab.open(text, card)) },
      );
      const answer = await card.answer;
      void chat.attempt(() => tab.close());
      return answer && (answer.text ?? prefill);
    },

    notify(message, type, offers?: Offer[]) {
      const severity = type === "error" || type === "warning" ? type : "info";
      const text = plainText(String(message satisfies unknown));
      const actions = Array.isArray(offers) ? offers.map(buttonFor) : undefined;
      if (signal.aborted || !chat.notify(severity, text, { source, actions })) return;
      if (severity === "error" || !chat.isVisible) raise(chat, severity, `${source}: ${firstWords(text, 500)}`);
    },
  };
}

function buttonFor({ label, command }: Offer): Action {
  return { label: plainText(String(label)), command: "pier.runCommand", argument: String(command) };
}

/** In a `tool_call` handler these two decide on the call, and so they are approvals. */
export function gateDialogs(
  approvals: Pick<ChatApprovals, "askForGate">,
  caller: Required<Pick<UICaller, "extension" | "gate">>,
): Pick<Dialogs, "select" | "confirm"> {
  return {
    async select(title, labels, { signal, timeout } = {}) {
      const question = { title: unstyled(title), options: labels.map(unstyled), signal, timeout };
      const index = await approvals.askForGate(caller, question);
      return index === undefined ? undefined : labels[index];
    },
    async confirm(title, message = "", { signal, timeout } = {}) {
      const question = { title: unstyled(title), message: unstyled(message), signal, timeout };
      return (await approvals.askForGate(caller, question)) === 0;
    },
  };
}
