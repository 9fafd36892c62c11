import { join } from "node:path";
import { colorToHex } from "@earendil-works/pi-tui";
import { describe, expect, onTestFinished, test } from "vitest";
import { packageRoot } from "../../src/base/assets.ts";
import { activeTheme, onDidChangeTheme, reportScreenColors, useTheme } from "../../src/terminal/active-theme.ts";
import { getMarkdownTheme } from "../../src/terminal/component-themes.ts";
import { ThemeCatalog } from "../../src/terminal/theme-files.ts";
import { defaultTheme } from "../../src/terminal/theme.ts";
import { type Files, useFolder } from "../support/project.ts";
import { themeFile } from "../support/theme-file.ts";

function catalogOf(files: Files) {
  const folder = useFolder(files);
  return new ThemeCatalog(Object.keys(files).map((name) => join(folder, name)));
}

const screen = (background: string) => ({ foreground: "#808080", background, palette: ["#000000", "#aa0000"] });

describe("the default theme", () => {
  test("gives the colours that the screen reports", () => {
    reportScreenColors(screen("#ffffff"));
    const { error, text } = defaultTheme().colors;
    expect([colorToHex(error), colorToHex(text), defaultTheme().appearance]).toEqual(["#aa0000", "#808080", "light"]);
  });

  test("names a role that does not exist in that use", () => {
    expect(() => defaultTheme().fg("selectedBg" as never, "x")).toThrow('no colour named "selectedBg"');
  });
});

describe("theme files", () => {
  test("resolve chains of variables, in a file with a byte order mark", () => {
    const file = themeFile(
      "sea",
      { accent: "brand", thinkingMax: undefined, thinkingXhigh: 39 },
      { vars: { brand: "blue", blue: "#0af" } },
    );
    const theme = catalogOf({ "sea.json": `\uFEFF${file}` }).get("sea");
    expect(theme?.fg("accent", "x")).toBe("\x1b[38;2;0;170;255mx\x1b[39m");
    expect(theme?.getFgAnsi("thinkingMax")).toBe("\x1b[38;5;39m");
  });

  test("include pi's own", () => {
    const path = join(
      packageRoot,
      "node_modules/@earendil-works/pi-coding-agent/dist/modes/interactive/theme/dark.json",
    );
    const catalog = new ThemeCatalog([path]);
    expect(catalog.problems).toEqual([]);
    expect(catalog.get("dark")?.sourcePath).toBe(path);
  });

  test.each([
    [themeFile("bad", { accent: "a" }, { vars: { a: "b", b: "a" } }), "refers to itself"],
    [themeFile("bad", { accent: "constructor" }), '"constructor" is neither a colour'],
    [themeFile("bad", { accent: undefined }), "lacks these colours: accent"],
    [themeFile("bad", { accent: 300 }), "300"],
    [themeFile("a/b"), "slash"],
    [themeFile("good"), "already defined"],
    ["{", "not valid JSON"],
  ])("that are wrong are named, and the others load: %#", (text, reason) => {
    const catalog = catalogOf({ "good.json": themeFile("good"), "bad.json": text });
    expect(catalog.problems).toHaveLength(1);
    expect(catalog.problems[0]?.path).toMatch(/bad\.json$/);
    expect(catalog.problems[0]?.message).toContain(reason);
    expect(catalog.get("good")?.name).toBe("good");
  });

  test("can be chosen in a pair, by the screen's appearance", () => {
    const catalog = catalogOf({ "day.json": themeFile("day"), "night.json": themeFile("night") });
    reportScreenColors(screen("#ffffff"));
    expect(catalog.get("day/night")?.name).toBe("day");
    reportScreenColors(screen("#101010"));
    expect(catalog.get("day/night")?.name).toBe("night");
  });
});

test("whoever holds the active theme paints in the latest choice, until that is withdrawn", () => {
  const { heading } = getMarkdownTheme();
  const before = heading("x");
  let changes = 0;
  const subscription = onDidChangeTheme(() => changes++);
  onTestFinished(() => subscription.dispose());

  const choice = useTheme(catalogOf({ "red.json": themeFile("red", { mdHeading: "#f00" }) }).get("red") ?? activeTheme);
  expect([activeTheme.name, heading("x")]).toEqual(["red", "\x1b[38;2;255;0;0mx\x1b[39m"]);
  choice.dispose();
  expect([heading("x"), changes]).toEqual([before, 2]);
});
