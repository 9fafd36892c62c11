import { readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, test } from "vitest";
import { readTextFile } from "../../src/base/files.ts";
import { PIER, piCommand } from "../support/command-line.ts";
import { play, type Scenario } from "./play.ts";

const isRecording = process.env.RECORD_FROM_PI === "1";

for (const file of readdirSync(join(import.meta.dirname, "scenarios"))) {
  const group = basename(file, ".mjs");
  const scenarios: Record<string, Scenario> = (await import(`./scenarios/${group}.mjs`)).default;
  const recordPath = join(import.meta.dirname, "recorded", `${group}.json`);
  const recorded = JSON.parse(readTextFile(recordPath) ?? "{}");

  describe(group, () => {
    test.for(Object.entries(scenarios))("%s", async ([name, scenario], { expect }) => {
      if (isRecording) {
        recorded[name] = await play(scenario, piCommand());
        writeFileSync(recordPath, `${JSON.stringify(recorded, null, 1)}\n`);
      } else {
        expect(await play(scenario, [...PIER, "--auto-approve"])).toEqual(recorded[name]);
      }
    });
  });
}
