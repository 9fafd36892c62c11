import * as v from "valibot";
import { FileError } from "../base/errors.ts";
import { type JsonObject, readJsonFile, updateJsonFile } from "../base/json-file.ts";
import { isSamePath } from "../base/paths.ts";
import { inProject } from "../base/worktree-record.ts";

/** An allow rule that the user adopted for one project. */
export interface Grant {
  project: string;
  rule: string;
}

const RULES = v.optional(v.array(v.string()), []);

/**
 * The grants that survive a restart, in a file outside every workspace. It is read each time, since windows share it.
 */
export class GrantStore {
  readonly #file: string;

  constructor(file: string) {
    this.#file = file;
  }

  all(): Grant[] {
    const stored = readJsonFile(this.#file);
    return Object.keys(stored).flatMap((project) => this.#rules(stored, project).map((rule) => ({ project, rule })));
  }

  rulesFor(project: string): string[] {
    const stored = readJsonFile(this.#file);
    return spellingsOf(stored, inProject(project)).flatMap((key) => this.#rules(stored, key));
  }

  add(project: string, rules: readonly string[]): Promise<void> {
    return this.#update(inProject(project), (existing) => [...new Set([...existing, ...rules])]);
  }

  revoke({ project, rule }: Grant): Promise<void> {
    return this.#update(project, (existing) => existing.filter((other) => other !== rule));
  }

  #update(project: string, change: (rules: string[]) => string[]): Promise<void> {
    return updateJsonFile(this.#file, (stored) => {
      const keys = spellingsOf(stored, project);
      const rules = change(keys.flatMap((key) => this.#rules(stored, key)));
      const others = keys.filter((key) => key !== project).map((key) => ({ path: [key], value: undefined }));
      return [...others, { path: [project], value: rules.length > 0 ? rules : undefined }];
    });
  }

  #rules(stored: JsonObject, project: string): string[] {
    const rules = v.safeParse(RULES, stored[project]);
    if (!rules.success) throw new FileError(this.#file, `the grants of ${project} must be a list of rules`);
    return rules.output;
  }
}

function spellingsOf(stored: JsonObject, project: string): string[] {
  return Object.keys(stored).filter((key) => isSamePath(key, project));
}
