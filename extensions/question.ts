/** Lets the agent ask you a question, and wait for the answer. */
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

const OTHER = "Something else…";

export default function (pi: ExtensionAPI) {
  let asking: AbortController | undefined;
  // A message that is typed in place of an answer would wait for the question, and the question for it.
  pi.on("input", ({ source, streamingBehavior }) => {
    if (source !== "extension" && streamingBehavior === "steer") asking?.abort();
  });

  pi.registerTool({
    name: "question",
    label: "Question",
    description: "Asks the user one question and waits for the answer. They can always answer in their own words.",
    promptSnippet: "Ask the user a question",
    promptGuidelines: ["Use question for a choice that only the user can make, not for what you can look up."],
    parameters: {
      type: "object",
      required: ["question"],
      properties: {
        question: { type: "string" },
        options: { type: "array", items: { type: "string" }, description: "Likely answers, the best first" },
      },
    } as const,
    executionMode: "sequential",
    annotations: { readOnlyHint: true },
    async execute(_id, { question, options = [] }, stopped, _onUpdate, { ui, hasUI }) {
      if (!hasUI) throw new Error("No one is here to answer. Choose for yourself, and say what you assumed.");
      const typed = (asking = new AbortController()).signal;
      const signal = stopped ? AbortSignal.any([stopped, typed]) : typed;
      const choices = [...new Set([...options, OTHER])];
      const choice = options.length > 0 ? await ui.select(question, choices, { signal }) : OTHER;
      const answer = choice === OTHER ? await ui.input(question, "Your answer", { signal }) : choice;
      const none = typed.aborted ? "The user sent a message instead, which follows." : "The user did not answer.";
      const text = answer?.trim() ? `The user answered: ${answer}` : none;
      return { content: [{ type: "text", text }], details: { question, answer } };
    },
  });
}
