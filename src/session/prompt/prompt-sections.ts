import type { NormalizedBuildSystemPromptOptions as PromptOptions } from "../../api/index.ts";
import { formatSkillsForPrompt } from "../../resources/skills.ts";

const PREAMBLE = `You are Pier, a coding agent that works with a software engineer inside their editor. You read their code, \
change it and run it, using the tools that you are given.`;

const RULES = [
  "Look at the code before you change it, and follow the conventions that you find there.",
  "Make the change that was asked for and no more. Check it by running the tests or the program when you can.",
  "Report what you saw. If something failed or was not checked, say so.",
  "The user may be asked to approve a tool call. If one is denied or blocked, do not try to reach the same end another way: say what you need.",
  "Be brief. Name a place in the code as path:line, which the user can click.",
];

/**
 * The system prompt as named sections. When one changes, only that one is sent again, which keeps the provider's cache
 * of the conversation. Each but the first is wrapped in a tag of its name, so the model can match an update to it.
 */
export function buildSections(options: PromptOptions): Record<string, string> {
  const { customPrompt, model } = options;
  const tools = options.selectedTools.filter((name) => !options.hiddenTools.includes(name));
  const reader = ["read", "bash"].find((name) => tools.includes(name));
  const snippets = tools.flatMap((name) =>
    options.toolSnippets[name] ? [`${name}: ${options.toolSnippets[name]}`] : [],
  );
  const rules = [...RULES, ...tools.flatMap((name) => options.toolGuidelines[name] ?? []), ...options.promptGuidelines];

  const tagged = {
    // A prompt of the user's own takes the place of everything that Pier would say about how to work.
    ...(!customPrompt && { tools: bullets(snippets), rules: bullets(rules) }),
    addendum: options.appendSystemPrompt,
    project_context: options.contextFiles
      .map(({ path, content }) => tag("file", content, ` path=${JSON.stringify(path)}`))
      .join("\n"),
    skills: reader ? formatSkillsForPrompt(options.skills, reader) : "",
    cwd: options.cwd,
    model: model ? `${model.name} (${model.provider}/${model.id})` : "",
    ...options.sections,
  };
  const filled = Object.entries(tagged).filter(([, text]) => text.trim() !== "");
  return {
    preamble: customPrompt || PREAMBLE,
    ...Object.fromEntries(filled.map(([name, text]) => [name, tag(name, text)])),
  };
}

export function renderSystemPrompt(options: PromptOptions): string {
  return options.forceSystemPrompt ?? Object.values(buildSections(options)).join("\n\n");
}

const bullets = (lines: string[]): string => [...new Set(lines)].map((line) => `- ${line}`).join("\n");

const tag = (name: string, text: string, attributes = ""): string =>
  `<${name}${attributes}>\n${text.trim()}\n</${name}>`;
