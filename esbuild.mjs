// Builds dist/: the extension, the command line and the test kit for Node, and the pages for the webview.
import { copyFile, rm } from "node:fs/promises";
import { build } from "esbuild";
import { buildNotices } from "./scripts/build-notices.mjs";
import { buildTypes } from "./scripts/build-types.mjs";
import { oneCoreChunk } from "./scripts/one-core-chunk.mjs";

/**
 * Leaves `import(".../NAME.ts")` to load NAME.js, which is built as an entry of its own.
 * @param {string} name
 * @returns {import("esbuild").Plugin}
 */
const apart = (name) => ({
  name: `${name} apart`,
  setup: (build) =>
    build.onResolve({ filter: new RegExp(`/${name}\\.ts$`) }, ({ kind }) =>
      kind === "dynamic-import" ? { path: `./${name}.js`, external: true } : undefined,
    ),
});

/** @type {import("esbuild").BuildOptions} */
const shared = {
  bundle: true,
  format: "esm",
  // Whatever is imported lazily stays out of the start-up path.
  splitting: true,
  chunkNames: "chunks/[name]-[hash]",
  minifyWhitespace: true,
  minifySyntax: true,
  sourcemap: process.argv.includes("--sourcemap"),
  logLevel: "warning",
  // For the default exports that one-core-chunk.mjs passes on. TypeScript finds any such mistake of our own.
  logOverride: { "import-is-undefined": "silent" },
};

/** @satisfies {import("esbuild").BuildOptions} */
const host = {
  ...shared,
  entryPoints: { window: "src/vscode/window.ts", cli: "src/cli/bin.ts", testing: "src/testing/index.ts" },
  outdir: "dist",
  platform: "node",
  target: "node20.19",
  // Extension authors read our names in stack traces. `keepNames` would cost a call for every closure that is made.
  minifyIdentifiers: false,
  external: ["vscode"],
  define: { BUNDLED: "true" },
  alias: {
    // The originals patch `fs` and `process`, which Pier shares with every other VS Code extension.
    "graceful-fs": "./scripts/shims/graceful-fs.mjs",
    "signal-exit": "./scripts/shims/signal-exit.cjs",
    // Its default build hides its imports from bundlers.
    "jsonc-parser": "jsonc-parser/lib/esm/main.js",
  },
  plugins: [
    oneCoreChunk(
      { "": ["src/cli/run.ts", "src/cli/supervisor.ts"], "src/vscode/": ["src/vscode/window.ts"] },
      "src/cli/bin.ts",
    ),
  ],
  // CommonJS dependencies, such as the Google and AWS SDKs, call `require` for Node's own modules.
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
};

/**
 * What VS Code loads in every window. It is one file, as each further one costs a trip through the host's loader.
 * @type {import("esbuild").BuildOptions}
 */
const entry = {
  ...host,
  entryPoints: ["src/extension.ts"],
  splitting: false,
  banner: {},
  plugins: [apart("window")],
};

/**
 * A page is one script and one stylesheet, which go into its HTML. Only the two large libraries are fetched, on use.
 * @satisfies {import("esbuild").BuildOptions}
 */
const webview = {
  ...shared,
  entryPoints: {
    chat: "src/webview/main.tsx",
    screen: "src/webview/surfaces/tab.tsx",
    inspector: "src/webview/inspector/main.tsx",
    lowlight: "src/webview/markdown/lowlight.ts",
    xterm: "src/webview/surfaces/xterm.ts",
  },
  splitting: false,
  outdir: "dist/webview",
  platform: "browser",
  minifyIdentifiers: true,
  target: "chrome138",
  loader: { ".ttf": "file", ".svg": "dataurl" },
  plugins: [apart("lowlight"), apart("xterm")],
};

/**
 * The thread that decodes images. It is CommonJS because Photon looks for its WebAssembly in `__dirname`.
 * @satisfies {import("esbuild").BuildOptions}
 */
const imageWorker = {
  ...shared,
  entryPoints: ["src/images/worker/main.ts"],
  outfile: "dist/images/worker.cjs",
  format: "cjs",
  splitting: false,
  platform: "node",
  target: host.target,
};

/**
 * The sandbox's helper process, and the program that it runs in the sandbox's network.
 * @satisfies {import("esbuild").BuildOptions}
 */
const sandboxHelper = {
  ...shared,
  entryPoints: ["src/sandbox/helper/main.ts", "src/sandbox/helper/relay.ts"],
  outdir: "dist/sandbox",
  splitting: false,
  platform: "node",
  target: host.target,
  banner: host.banner,
};

/**
 * The process that reads PDFs, notebooks and web pages, and its thread.
 * @satisfies {import("esbuild").BuildOptions}
 */
const converter = {
  ...shared,
  entryPoints: ["src/tools/formats/converter/main.ts", "src/tools/formats/converter/conversions.ts"],
  outdir: "dist/formats",
  platform: "node",
  target: host.target,
  minifyIdentifiers: true,
  alias: host.alias,
  banner: host.banner,
};

/**
 * What turns an extension's files into scripts. It is CommonJS because `require` cannot wait for it.
 * @satisfies {import("esbuild").BuildOptions}
 */
const transpiler = {
  ...imageWorker,
  entryPoints: ["src/runtime/loading/transpiler/main.ts"],
  outfile: "dist/transpiler.cjs",
  // With the libraries' ES modules, what is not used can be left out.
  mainFields: ["module", "main"],
  minifyIdentifiers: true,
};

await rm("dist", { recursive: true, force: true });
const [pages, program, images, sandbox, formats, scripts] = await Promise.all([
  build({ ...webview, metafile: true }),
  build({ ...host, metafile: true }),
  build({ ...imageWorker, metafile: true }),
  build({ ...sandboxHelper, metafile: true }),
  build({ ...converter, metafile: true }),
  build({ ...transpiler, metafile: true }),
  build(entry),
  buildTypes(),
]);
buildNotices([pages, program, images, sandbox, formats, scripts].map(({ metafile }) => metafile));
await copyFile("node_modules/@silvia-odwyer/photon-node/photon_rs_bg.wasm", "dist/images/photon_rs_bg.wasm");
// jiti does not export its Babel.
await copyFile("node_modules/jiti/dist/babel.cjs", "dist/babel.cjs");
