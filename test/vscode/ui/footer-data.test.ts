import { join } from "node:path";
import { expect, test } from "vitest";
import { footerData } from "../../../src/vscode/ui/drawn/footer-data.ts";
import { useFolder } from "../../support/project.ts";

test.each([
  [{ ".git/HEAD": "ref: refs/heads/fix/tide\r\n" }, "fix/tide"],
  [{ ".git/HEAD": "4b825dc642cb6eb9a060e54bf8d69288fbee4904\n" }, "detached"],
  [{ "work/.git": "gitdir: ../real\n", "real/HEAD": "ref: refs/heads/side\n" }, "side"],
])("the branch in %j is %s", (files, branch) => {
  const data = footerData({ cwd: join(useFolder(files), "work"), statuses: () => new Map(), providerCount: () => 0 });
  data.dispose();
  expect(data.getGitBranch()).toBe(branch);
});
