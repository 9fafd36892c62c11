import { isAbsolute, relative } from "node:path";
import picomatch from "picomatch";
import { errorMessage } from "../../base/errors.ts";
import { fromGitBash, isInside } from "../../base/paths.ts";
import { tidyPath } from "./ripgrep.ts";

/** Chooses among the files of a search. It is not left to ripgrep, where a glob overrules the ignore files. */
export interface FileFilter {
  matches: (file: string) => boolean;
  /** Lets ripgrep skip some of the files that do not match. */
  flags: string[];
}

/** As in `.gitignore`, a glob with a slash starts from the folder, and one without fits a name at any depth. */
export function fileFilter(folder: string, written: string | undefined): FileFilter {
  if (!written) return { matches: () => true, flags: [] };
  const excludes = written.startsWith("!");
  const glob = fromFolder(folder, written.slice(excludes ? 1 : 0).replace(/\{([^{},]*)\}/g, "$1"));
  const path = /\/./.test(glob) ? glob.replace(/^\.?\//, "") : `**/${glob}`;
  try {
    const patterns = excludes ? [path, `${path.replace(/\/$/, "")}/**`] : [path];
    const fits = picomatch(patterns, { dot: true, posix: true, strictBrackets: true });
    if (excludes) return { matches: (file) => !fits(file), flags: [] };
    // A file type, unlike a glob, yields to the ignore files.
    const ending = /\.(\w+|\{[\w,]+\})$/.exec(glob)?.[0];
    return { matches: (file) => fits(file), flags: ending ? [`--type-add=wanted:*${ending}`, "--type=wanted"] : [] };
  } catch (error) {
    throw new Error(`${written} is not a valid glob: ${errorMessage(error)}`, { cause: error });
  }
}

/** Takes the folder's own path off the front of a glob. */
function fromFolder(folder: string, glob: string): string {
  const path = fromGitBash(glob);
  return isAbsolute(path) && isInside(folder, path) ? `/${tidyPath(relative(folder, path))}` : glob;
}
