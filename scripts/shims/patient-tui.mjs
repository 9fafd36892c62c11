// As it loads, pi-tui prepares to measure text, which takes longer than all the rest of it. Most extensions that import
// it never draw, so the build puts that off until the first use.
import { readFile } from "node:fs/promises";

const COSTLY = /^const (\w+) = (new Intl\.Segmenter\(.*\)|\/\^\\p\{RGI_Emoji\}\$\/v);$/gm;

/** @type {import("esbuild").Plugin} */
export const patientTui = {
  name: "patient pi-tui",
  setup(build) {
    build.onLoad({ filter: /pi-tui[\\/]dist[\\/]utils\.js$/ }, async ({ path }) => {
      const source = await readFile(path, "utf8");
      if (source.match(COSTLY)?.length !== 3)
        throw new Error("pi-tui has changed: see what this plugin should do now.");
      const contents = source.replace(COSTLY, (_, name, value) => {
        const method = value.startsWith("new") ? "segment" : "test";
        return `let ${name}$; const ${name} = { ${method}: (text) => (${name}$ ??= ${value}).${method}(text) };`;
      });
      return { contents };
    });
  },
};
