/** Whether a file's name says that it is JavaScript or TypeScript, in any letter case. */
export const isScript = (path: string): boolean => /\.[cm]?[jt]sx?$/i.test(path);
