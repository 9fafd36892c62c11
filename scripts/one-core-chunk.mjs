// esbuild makes a chunk for each combination of entries that share code, which cuts what every start needs into dozens
// of files, each with its own cost to load. This makes every entry reach all of that code, so that it is one chunk.
import { relative, resolve } from "node:path";
import { build } from "esbuild";

const CORE = "pier:core";
const FOREIGN = /node_modules[\\/](?!@earendil-works[\\/][^\\/]+[\\/]dist)/;

/**
 * @param {import("esbuild").BuildOptions} options
 * @param {RegExp} front The files that start a program. The core is what they import statically.
 * @returns {Promise<import("esbuild").Plugin>}
 */
export async function oneCoreChunk(options, front) {
  const { metafile } = await build({ ...options, write: false, metafile: true });
  const { inputs, outputs } = metafile;
  const roots = Object.entries(inputs)
    .flatMap(([file, { imports }]) => (front.test(file) ? imports : []))
    .filter(({ kind, external, path }) => kind === "import-statement" && !external && !front.test(path))
    .filter(({ path }) => path.startsWith("src/") || path.startsWith("extensions/"))
    .map(({ path }) => `import ${JSON.stringify(resolve(path))};`);
  /** The other entries, and what each exports. */
  const entries = new Map(
    Object.values(outputs).flatMap(({ entryPoint: file, exports }) =>
      file && !front.test(file) && inputs[file]?.format === "esm" ? [[file, exports]] : [],
    ),
  );

  return {
    name: "one core chunk",
    setup(plugin) {
      const resolveDir = resolve();
      plugin.onResolve({ filter: /./ }, async ({ path, importer, kind, resolveDir, pluginData }) => {
        if (path === CORE) return { path, namespace: "core" };
        if (pluginData || (kind !== "dynamic-import" && kind !== "entry-point")) return undefined;
        // What CommonJS code reaches is wrapped to run on demand, and the core would be too.
        if (FOREIGN.test(importer)) return undefined;
        const found = await plugin.resolve(path, { kind, resolveDir, pluginData: true });
        const file = relative(".", found.path).replaceAll("\\", "/");
        return entries.has(file) ? { path: file, namespace: "entry" } : undefined;
      });
      plugin.onLoad({ filter: /./, namespace: "core" }, () => ({ contents: roots.join(""), resolveDir }));
      plugin.onLoad({ filter: /./, namespace: "entry" }, ({ path }) => ({
        contents: `import "${CORE}"; export { ${entries.get(path)?.join()} } from "./${path}";`,
        resolveDir,
      }));
    },
  };
}
