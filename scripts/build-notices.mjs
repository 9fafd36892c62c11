// Writes the licence of every package that has code in the build, so that the list cannot fall behind.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Copied into dist/ as they are, and so unknown to the bundler. */
const COPIED = ["jiti", "@earendil-works/pi-coding-agent", "@types/node", "@types/vscode", "undici-types"];

/** @param {import("esbuild").Metafile[]} metafiles */
export function buildNotices(metafiles) {
  const folders = new Set(COPIED.map((name) => `node_modules/${name}`));
  for (const { inputs } of metafiles.flatMap(({ outputs }) => Object.values(outputs))) {
    for (const [file, { bytesInOutput }] of Object.entries(inputs)) {
      const folder = /node_modules\/.*(?<=node_modules\/)(@[^/]+\/)?[^/]+/.exec(file)?.[0];
      if (folder && bytesInOutput > 0) folders.add(folder);
    }
  }
  /** Packages by the text of their licence. */
  const notices = new Map();
  for (const folder of [...folders].sort()) {
    const { name, version, license, homepage, repository } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
    const text = files.map((file) => readFileSync(join(folder, file), "utf8").trim()).join("\n\n");
    const line = `${name} ${version} (${license}) ${homepage ?? repository?.url ?? repository ?? ""}`.trim();
    notices.set(text, [...(notices.get(text) ?? []), line]);
  }
  const sections = [...notices].map(
    ([text, lines]) =>
      `${lines.join("\n")}\n\n${text || "These packages name their licence, and hold no copy of it."}\n`,
  );
  writeFileSync("dist/third-party-licenses.txt", sections.join(`\n${"-".repeat(80)}\n\n`));
}
