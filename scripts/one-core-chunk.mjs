// esbuild makes a chunk for each combination of entries that share code, which cuts what every start needs into a
// hundred files, each with its own cost to load. This makes every entry reach all of that code, so that it is one chunk.
import { relative, resolve } from "node:path";

const FOREIGN = /node_modules[\\/](?!@earendil-works[\\/][^\\/]+[\\/]dist)/;

/** @param {string} file */
const quoted = (file) => JSON.stringify(resolve(file));

/**
 * @param {Record<string, string[]>} cores By folder, the files that have run before any entry in that folder does, with
 *   all that they import statically. The folder "" is for every entry.
 * @param {string} launcher An entry that has work to do before the core loads.
 * @returns {import("esbuild").Plugin}
 */
export function oneCoreChunk(cores, launcher) {
  /** @param {string} entry */
  const importCores = (entry) =>
    Object.entries(cores)
      .flatMap(([folder, files]) => (entry.startsWith(folder) ? files : []))
      .map((file) => `import ${quoted(file)};`)
      .join("");
  return {
    name: "one core chunk",
    setup(plugin) {
      plugin.onResolve({ filter: /./ }, async ({ path, importer, kind, resolveDir, pluginData }) => {
        if (pluginData || (kind !== "dynamic-import" && kind !== "entry-point")) return undefined;
        const found = await plugin.resolve(path, { kind, resolveDir, pluginData: true });
        // What CommonJS code reaches is wrapped to run on demand, and the core would be too.
        if (found.external || FOREIGN.test(importer) || FOREIGN.test(found.path)) return undefined;
        const file = relative(".", found.path).replaceAll("\\", "/");
        return file === launcher ? undefined : { path: file, namespace: kind };
      });
      /** @param {string} path */
      const wrap = (path) => `${importCores(path)} export * from ${quoted(path)};`;
      const resolveDir = resolve();
      plugin.onLoad({ filter: /./, namespace: "entry-point" }, ({ path }) => ({ contents: wrap(path), resolveDir }));
      plugin.onLoad({ filter: /./, namespace: "dynamic-import" }, ({ path }) => ({
        // `export *` leaves out the default export, and `export { default }` fails where there is none.
        contents: `${wrap(path)} import * as all from ${quoted(path)}; export default all.default;`,
        resolveDir,
      }));
    },
  };
}
