/** The exports of a module that a file uses: some by name, or any. */
export type Usage = readonly string[] | "all";

/** How Babel writes a static import. Those of types alone are gone by then. */
const BINDING = /\bvar ([\w$]+) = (?:_interopRequire\w+\()?(?:await jitiImport|require)\((["'])([^"'\n]+)\2\)/g;

/**
 * Reads from a transpiled file what it takes from a module, or gives `undefined` if it never names the module.
 * Whatever is not a plain `binding.name`, such as a dynamic import or a namespace passed on, may need anything.
 */
export function usedExports(code: string, specifier: string): Usage | undefined {
  const mentions = ['"', "'", "`"].reduce((sum, quote) => sum + code.split(quote + specifier + quote).length - 1, 0);
  if (mentions === 0) return undefined;
  const bindings = [...code.matchAll(BINDING)].filter((match) => match[3] === specifier);
  if (bindings.length < mentions) return "all";

  const names: string[] = [];
  for (const [, binding = ""] of bindings) {
    const uses = new RegExp(`(?<![\\w$]|\\bvar )${binding.replaceAll("$", "\\$")}(?![\\w$])(?:\\.([\\w$]+))?`, "g");
    for (const [, name] of code.matchAll(uses)) {
      if (name === undefined || name === "default") return "all";
      names.push(name);
    }
  }
  return names;
}
