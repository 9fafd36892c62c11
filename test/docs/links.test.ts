import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const manual = readdirSync("docs").filter((name) => name.endsWith(".md"));
const prose = (page: string) => readFileSync(page, "utf8").replace(/^```[^]*?^```/gm, "");
const linksOf = (page: string) => [...prose(page).matchAll(/\]\((?!https:)([^)]+)\)/g)].map(([, link = ""]) => link);
const anchorsOf = (page: string) =>
  [...prose(page).matchAll(/^#+ (.+)/gm)].map(([, title = ""]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link leads to a file, and to a heading if it names one", () => {
  const broken = ["README.md", "NOTICE.md", ...manual.map((name) => join("docs", name))].flatMap((page) =>
    linksOf(page).flatMap((link) => {
      const [path, anchor] = link.split("#");
      const target = path ? join(dirname(page), path) : page;
      return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : [`${page}: ${link}`];
    }),
  );
  expect(broken).toEqual([]);
});

test("the manual's contents name every page", () => {
  expect(linksOf("docs/README.md")).toEqual(expect.arrayContaining(manual.filter((name) => name !== "README.md")));
});
