import { installCodeServer } from "./code-server.mjs";

if (!installCodeServer()) {
  console.error("The editor tests need code-server. Install micromamba (https://mamba.readthedocs.io) and try again.");
  process.exitCode = 1;
}
