import type * as Api from "../../api/index.ts";
import type { Problem } from "../../base/errors.ts";
import { splitMarkdown } from "../../resources/markdown-parts.ts";
import { addSkills } from "../../resources/markdown-resources.ts";
import { Scanner } from "../../resources/scanner.ts";
import { toDiagnostic } from "./diagnostics.ts";

export { parseFrontmatter } from "../../resources/frontmatter.ts";
export { formatSkillsForPrompt } from "../../resources/skills.ts";

export const stripFrontmatter = (content: string): string => splitMarkdown(content).body;

export const loadSkillsFromDir: typeof Api.loadSkillsFromDir = ({ dir, source }) => {
  const problems: Problem[] = [];
  const files = new Scanner(problems)
    .folder("skills", dir)
    .map((path): Api.SourceInfo => ({ path, source, scope: "temporary", origin: "top-level", baseDir: dir }));
  return { skills: addSkills([], files, problems), diagnostics: problems.map(toDiagnostic) };
};
