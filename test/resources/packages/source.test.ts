import { expect, test } from "vitest";
import { packageRoot, parseSource } from "../../../src/resources/packages/source.ts";

const repository = "/s/git/example.com/me/kit";

test.each([
  ["npm:kit", { name: "kit", version: undefined }, "/s/npm/node_modules/kit"],
  [" NPM:@me/kit@^1.2 ", { name: "@me/kit", version: "^1.2" }, "/s/npm/node_modules/@me/kit"],
  ["git:example.com/me/kit@v1", { url: "https://example.com/me/kit", ref: "v1" }, repository],
  ["https://Example.com/me/kit.git", { url: "https://Example.com/me/kit.git", ref: undefined }, repository],
  ["https://example.com/me/kit/", {}, repository],
  ["https://example.com/me/kit#fix/it", { url: "https://example.com/me/kit", ref: "fix/it" }, repository],
  ["git:git@example.com:me/kit@v1", { url: "git@example.com:me/kit", ref: "v1" }, repository],
  ["git@example.com:me/kit.git", { url: "git@example.com:me/kit.git" }, repository],
  ["ssh://git@example.com:2222/me/kit", { url: "ssh://git@example.com:2222/me/kit" }, repository],
  ["git://example.com/me/kit", { url: "git://example.com/me/kit" }, repository],
  ["../kit", { type: "local" }, "/kit"],
])("%s", (written, parts, root) => {
  const source = parseSource(written, "/base");
  expect(source).toMatchObject(parts);
  expect(packageRoot(source, "/s")).toBe(root);
});

test.each([
  "",
  "npm:",
  "npm:../up",
  "npm:--force",
  "git:kit",
  "git:example.com/me/../../..",
  "git:--upload-pack=x/y",
  "git:example.com/me/kit@--force",
])("%j is refused", (written) => {
  expect(() => parseSource(written, "/base")).toThrow(/npm:|git:/);
});
