import { findNodeAtLocation, type JSONPath, parseTree } from "jsonc-parser";
import { FileError, type Problem } from "../../base/errors.ts";
import { readTextFile } from "../../base/files.ts";
import { isJsonObject, readJsonFile } from "../../base/json-file.ts";
import { checkProviderEntry, describeMistake, type ProviderEntry } from "./provider-config.ts";

/** The user's `models.json`, as read once. A provider with a mistake is reported and left out; the others stay. */
export class ModelsFile {
  readonly providers = new Map<string, ProviderEntry>();
  readonly problems: Problem[] = [];
  readonly #path: string | undefined;

  constructor(path: string | undefined) {
    this.#path = path;
    try {
      if (path !== undefined) this.#read(path);
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
      this.problems.push(error.problem);
    }
  }

  /** Says why a provider is left out, at the line of the field concerned. */
  problemWith(provider: string, reason: string, field: JSONPath = []): Problem {
    return this.#problemAt(["providers", provider, ...field], `provider "${provider}" is left out: ${reason}`);
  }

  #read(path: string): void {
    const file = readJsonFile(path);
    if (Object.keys(file).every((key) => key === "$schema")) return;
    if (!isJsonObject(file.providers)) {
      this.problems.push(this.#problemAt(["providers"], 'expected { "providers": { "a-name": { … } } }'));
      return;
    }
    for (const [id, entry] of Object.entries(file.providers)) {
      if (this.#accepts(id, entry)) this.providers.set(id, entry);
    }
  }

  #accepts(id: string, entry: unknown): entry is ProviderEntry {
    const mistake = checkProviderEntry(entry);
    if (mistake) this.problems.push(this.problemWith(id, describeMistake(mistake), mistake.path));
    return !mistake;
  }

  #problemAt(field: JSONPath, message: string): Problem {
    const text = (this.#path && readTextFile(this.#path)) ?? "";
    const tree = parseTree(text, [], { allowTrailingComma: true });
    // A field that is missing has no line, but what should hold it does.
    const node = tree && (findNodeAtLocation(tree, field) ?? findNodeAtLocation(tree, field.slice(0, -1)));
    return { severity: "error", message, path: this.#path, line: text.slice(0, node?.offset ?? 0).split("\n").length };
  }
}
