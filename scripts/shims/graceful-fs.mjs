// What proper-lockfile uses of graceful-fs, without the patches that graceful-fs applies to Node's `fs`.
export {
  mkdir,
  mkdirSync,
  realpath,
  realpathSync,
  rmdir,
  rmdirSync,
  stat,
  statSync,
  utimes,
  utimesSync,
} from "node:fs";
