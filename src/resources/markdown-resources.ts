import { basename, dirname, extname } from "node:path";
import type { PromptTemplate, Skill, SourceInfo } from "../api/index.ts";
import { FileError, type Problem } from "../base/errors.ts";
import { readMarkdownFile } from "./frontmatter.ts";
import { isSkillFile } from "./patterns.ts";
import { canonical } from "./place.ts";
import { attempt } from "./problems.ts";

const SKILL_NAME = /^(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*$/;
const MAX_SKILL_DESCRIPTION = 1024;
const MAX_DERIVED_DESCRIPTION = 60;

/** `known` and the skills in `files`. Of two with one name, the first is kept. */
export function addSkills(known: Skill[], files: SourceInfo[], problems: Problem[]): Skill[] {
  const read = files.flatMap((info) => attempt(problems, info.path, () => readSkill(info, problems)) ?? []);
  return firstOfEachName("skill", [...known, ...read], problems);
}

export function addTemplates(known: PromptTemplate[], files: SourceInfo[], problems: Problem[]): PromptTemplate[] {
  const read = files.flatMap((info) => attempt(problems, info.path, () => readTemplate(info)) ?? []);
  return firstOfEachName("template", [...known, ...read], problems);
}

function readSkill(sourceInfo: SourceInfo, problems: Problem[]): Skill | undefined {
  const { path } = sourceInfo;
  const { field } = readFields(path);
  const description = field("description");
  if (!description) {
    // Other Markdown may lie among skills, such as a README.
    if (!isSkillFile(path)) return undefined;
    throw new FileError(path, 'a skill needs a "description" in front matter, between two lines of --- at its top', 1);
  }
  const baseDir = dirname(path);
  const name = field("name") ?? (isSkillFile(path) ? basename(baseDir) : stem(path));
  const warn = (message: string): void => void problems.push({ severity: "warning", message, path });
  if (!SKILL_NAME.test(name))
    warn(`the name "${name}" should be up to 64 lowercase letters, digits and single hyphens`);
  if (description.length > MAX_SKILL_DESCRIPTION) warn(`the description is over ${MAX_SKILL_DESCRIPTION} characters`);
  const disableModelInvocation = /^(true|yes)$/i.test(field("disable-model-invocation") ?? "");
  return { name, description, filePath: path, baseDir, sourceInfo, disableModelInvocation };
}

function readTemplate(sourceInfo: SourceInfo): PromptTemplate {
  const { field, body } = readFields(sourceInfo.path);
  if (body.trim() === "") throw new FileError(sourceInfo.path, "the template has no text");
  const argumentHint = field("argument-hint");
  const firstLine = body.trim().split("\n", 1).join("").trim();
  const summary =
    firstLine.length > MAX_DERIVED_DESCRIPTION ? `${firstLine.slice(0, MAX_DERIVED_DESCRIPTION)}...` : firstLine;
  return {
    name: stem(sourceInfo.path),
    description: field("description") ?? summary,
    ...(argumentHint && { argumentHint }),
    content: body,
    sourceInfo,
    filePath: sourceInfo.path,
  };
}

function firstOfEachName<T extends Skill | PromptTemplate>(kind: string, all: T[], problems: Problem[]): T[] {
  const kept = new Map<string, T>();
  for (const one of all) {
    const first = kept.get(one.name);
    if (!first) kept.set(one.name, one);
    else if (canonical(first.filePath) !== canonical(one.filePath)) {
      const message = `is not used: the ${kind} "${one.name}" comes from ${first.filePath}`;
      problems.push({ severity: "warning", message, path: one.filePath });
    }
  }
  return [...kept.values()];
}

const stem = (path: string): string => basename(path, extname(path));

/** A field's name may be in any letter case. */
function readFields(path: string): { field: (name: string) => string | undefined; body: string } {
  const { frontmatter, body } = readMarkdownFile(path);
  const fields = new Map(Object.entries(frontmatter).map(([name, value]) => [name.toLowerCase(), value]));
  return { field: (name) => textOf(fields.get(name)), body };
}

function textOf(value: unknown): string | undefined {
  const isScalar = typeof value === "string" || typeof value === "number" || typeof value === "boolean";
  return (isScalar && String(value).trim()) || undefined;
}
