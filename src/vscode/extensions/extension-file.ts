/** The `extensions` folder that a source file is in, if any. */
export function extensionsFolderOf(path: string): string | undefined {
  return /^(.*[\\/]extensions)[\\/].*\.[cm]?[jt]s$/i.exec(path)?.[1];
}
