import type { Skill } from "../api/index.ts";

/** Tells the model which skills there are, in the layout of the Agent Skills specification. Their text stays on disk. */
export function formatSkillsForPrompt(skills: readonly Skill[], readerToolName = "read"): string {
  const offered = skills.filter((skill) => !skill.disableModelInvocation);
  if (offered.length === 0) return "";
  return [
    `A skill is a file of instructions for one kind of work. When a description below fits your task, open that file with the ${readerToolName} tool first and follow it.`,
    "A relative path in a skill starts from the folder of its file.",
    "<available_skills>",
    ...offered.flatMap(({ name, description, filePath }) => [
      "  <skill>",
      `    <name>${escapeXml(name)}</name>`,
      `    <description>${escapeXml(description)}</description>`,
      `    <location>${escapeXml(filePath)}</location>`,
      "  </skill>",
    ]),
    "</available_skills>",
  ].join("\n");
}

/** A skill that the user called, as a message holds it. Both Pier and pi know it by this tag, and show it folded. */
export function formatSkillCall({ name, filePath, baseDir }: Skill, instructions: string): string {
  const attribute = (text: string): string => text.replaceAll('"', "&quot;");
  const tag = `<skill name="${attribute(name)}" location="${attribute(filePath)}">`;
  return `${tag}\nRelative paths in this skill start from ${baseDir}.\n\n${instructions}\n</skill>`;
}

function escapeXml(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
