// Writes the README as VS Code's page for the extension. That page loads images and follows links only over the web,
// so those into this repository are left out, and "Pier: Open Manual" takes their place.
import { readFileSync, writeFileSync } from "node:fs";

const page = readFileSync("README.md", "utf8")
  .replace(/<!-- repository only -->[^]*?<!-- end -->\s*/g, "")
  .replace(/!\[[^\]]*\]\([^)]*\)\s*/g, "")
  .replace(/\[([^\]]*)\]\((?!https:)[^)]*\)/g, "$1");
writeFileSync("dist/extension-page.md", page);
