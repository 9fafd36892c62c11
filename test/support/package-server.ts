import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { Hold } from "./model-server.ts";
import { type Files, writeFiles } from "./project.ts";

export type PackageServer = Awaited<ReturnType<typeof startPackageServer>>;

/** An npm registry and a git host on loopback, which serve files from `folder`. */
export async function startPackageServer(folder: string) {
  const versions = new Map<string, Record<string, object>>();
  let hold: Hold | undefined;

  const server = createServer((request, response) => {
    const path = decodeURIComponent(new URL(request.url ?? "", url).pathname.slice(1));
    const known = versions.get(path);
    void (hold?.wait() ?? Promise.resolve()).then(() => {
      if (known) {
        response.setHeader("content-type", "application/json");
        response.end(
          JSON.stringify({ name: path, versions: known, "dist-tags": { latest: Object.keys(known).at(-1) } }),
        );
      } else if (existsSync(join(folder, path))) response.end(readFileSync(join(folder, path)));
      else response.writeHead(404).end("{}");
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    /** Sends npm here, and nowhere else. */
    env: {
      npm_config_registry: url,
      npm_config_cache: join(folder, "cache"),
      npm_config_update_notifier: "false",
      NO_PROXY: "127.0.0.1",
    },

    publish(name: string, version: string, files: Files, more: object = {}) {
      const manifest = { name, version, ...more };
      const id = `${name.replace(/\W/g, "")}-${version}`;
      writeFiles(join(folder, id, "package"), { ...files, "package.json": JSON.stringify(manifest) });
      execFileSync("tar", ["-czf", `${id}.tgz`, "-C", id, "package"], { cwd: folder });
      versions.set(name, { ...versions.get(name), [version]: { ...manifest, dist: { tarball: `${url}/${id}.tgz` } } });
    },

    /** Commits to a repository such as `owner/name`, and returns its address. */
    commit(repository: string, files: Files, tag?: string) {
      const cwd = join(folder, "checkouts", repository);
      const gitDir = join(folder, repository);
      const git = (...args: string[]) =>
        execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
          cwd,
          stdio: "pipe",
        });
      writeFiles(cwd, files);
      mkdirSync(join(gitDir, ".."), { recursive: true });
      git("init", "--separate-git-dir", gitDir);
      git("add", ".");
      git("commit", "--no-gpg-sign", "-m", "Change");
      if (tag) git("tag", tag);
      git("update-server-info");
      return `${url}/${repository}`;
    },

    /** Makes every request wait, until it is called again with nothing. */
    stall: (next?: Hold) => void (hold = next),

    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
