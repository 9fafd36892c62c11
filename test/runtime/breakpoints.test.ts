import { type Debugger, Session } from "node:inspector";
import { SourceMap } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { startChat } from "../../src/testing/index.ts";
import { useFolder } from "../support/project.ts";

const SOURCE = `import { basename } from "node:path";
interface Unused {
  takes: "lines that the transpiler drops";
}
export default function (pi: any) {
  pi.on("input", (event: { text: string }) => {
    const name: string = basename(event.text);
    return { action: "transform", text: name };
  });
}`;

test("a breakpoint that is set before an extension loads stops on its line, also after a reload from the cache", async () => {
  const file = join(useFolder({ "debugged.ts": SOURCE }), "debugged.ts");
  const url = pathToFileURL(file).href;
  const debug = new Session();
  debug.connect();
  onTestFinished(() => debug.disconnect());
  const maps = new Map<string, string | undefined>();
  const stops: unknown[] = [];
  debug.on("Debugger.scriptParsed", ({ params }) => maps.set(params.scriptId, params.sourceMapURL));
  debug.on("Debugger.paused", ({ params }) => {
    const { callFrameId, location } = params.callFrames[0] as Debugger.CallFrame;
    const map = new SourceMap(JSON.parse(atob(maps.get(location.scriptId)?.split(",")[1] ?? "")));
    const original = map.findEntry(location.lineNumber, location.columnNumber ?? 0);
    debug.post("Debugger.evaluateOnCallFrame", { callFrameId, expression: "name" }, (_, { result }) =>
      stops.push({ ...original, value: result.value }),
    );
    debug.post("Debugger.resume");
  });
  debug.post("Debugger.enable");
  debug.post("Debugger.setBreakpointByUrl", { url, lineNumber: 7 });

  await using chat = await startChat({ extensions: [file] });
  await chat.send("a/one");
  await chat.reload();
  await chat.send("a/two");
  expect(stops).toMatchObject(
    ["one", "two"].map((value) => ({ originalSource: url, originalLine: 7, originalColumn: 4, value })),
  );
});
