/** Built as `dist/transpiler.cjs`, which loads only when a file is not in the cache. */
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import remapping, { type SourceMapInput } from "@jridgewell/remapping";
import type { TransformOptions, TransformResult } from "jiti";
import { transform as stripTypes } from "sucrase";
import { hasJoinedLines, isMisread } from "./misreadings.ts";
import { parse, toScript } from "./to-script.ts";

/**
 * Makes a file of any module type the body of a function, with every line in its place. The source map lets a debugger
 * find columns, and the names that imports had.
 */
export function transpile(options: TransformOptions): TransformResult {
  const url = pathToFileURL(options.filename ?? "").href;
  const source = options.source.replace(/^#!/, "//");
  try {
    if (!options.ts || !isMisread(source)) return quickly({ ...options, source }, url);
  } catch {
    // Babel knows more, such as decorators and `using`, and says best what is wrong with a file.
  }
  const babel = createRequire(__filename)(join(__dirname, "babel.cjs")) as typeof transpile;
  return babel({ ...options, source, babel: { sourceMaps: "inline", sourceFileName: url } });
}

/** About three times as fast as Babel, for a file that is standard JavaScript once its types are gone. */
function quickly({ source, ts, async = false }: TransformOptions, url: string): TransformResult {
  const stripped = ts
    ? stripTypes(source, {
        transforms: ["typescript"],
        disableESTransforms: true,
        filePath: url,
        sourceMapOptions: { compiledFilename: url },
      })
    : { code: source, sourceMap: undefined };
  const program = parse(stripped.code);
  if (ts && hasJoinedLines(source, stripped.code, program)) throw new Error("A type kept two lines apart.");
  const script = toScript(stripped.code, program, async);
  const maps = [script.generateDecodedMap({ source: url, hires: "boundary" }), stripped.sourceMap ?? []].flat();
  const map = { ...remapping(maps as SourceMapInput[], () => null), sourcesContent: [source] };
  const encoded = Buffer.from(JSON.stringify(map)).toString("base64");
  // In two parts, or tools would take it for this file's own.
  return { code: `${script.toString()}\n//# ${"sourceMappingURL"}=data:application/json;base64,${encoded}` };
}
