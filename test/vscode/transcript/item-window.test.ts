import fc from "fast-check";
import { expect, test } from "vitest";
import type { ItemBody, WindowChange, WindowMove } from "../../../src/protocol/transcript.ts";
import { ItemWindow } from "../../../src/vscode/transcript/item-window.ts";
import { apply, EMPTY, inSteps } from "../../../src/webview/transcript/changes.ts";

const reply = (text: string, streaming = false): ItemBody => ({ kind: "reply", text, streaming });
const rowsOf = (bodies: ItemBody[]) => bodies.map((body, index) => ({ id: `r${index}`, read: () => body }));
const chatOf = (length: number) => Array.from({ length }, (_, index) => reply(`Message ${index}`));

test("whatever happens, the page holds a true stretch of the transcript", () => {
  const event = fc.record({
    kind: fc.constantFrom(
      "add",
      "note",
      "grow",
      "grow",
      "finish",
      "rewrite",
      "start",
      "end",
      "item",
      "earlier",
      "later",
    ),
    text: fc.oneof(fc.string(), fc.constant("long ".repeat(1000))),
    at: fc.nat(),
  });
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 80 }), fc.array(event, { maxLength: 40 }), (length, events) => {
      const bodies = chatOf(length);
      const window = new ItemWindow();
      let page = EMPTY;
      for (const { kind, text, at } of events) {
        const last = bodies.at(-1);
        const [first = "", end = ""] = [page.items[0]?.id, page.items.at(-1)?.id];
        let move: WindowMove | undefined;
        if (kind === "add") bodies.push(reply(text, true));
        else if (kind === "note") bodies.push({ kind: "marker", text });
        else if (kind === "rewrite") bodies[at % bodies.length] = reply(text);
        else if (kind === "start" || kind === "end") move = { to: kind };
        else if (kind === "item") move = { to: "item", id: `r${at % bodies.length}` };
        else if (kind === "earlier" || kind === "later") move = { to: "range", first, last: end, extend: kind };
        else if (last?.kind === "reply" && last.streaming)
          bodies[bodies.length - 1] = reply(last.text + text, kind === "grow");

        const change = JSON.parse(JSON.stringify(window.update(rowsOf(bodies), move) ?? {})) as WindowChange;
        page = inSteps(change).reduce(apply, page);
        const start = Number(page.items[0]?.id.slice(1));
        const expected = bodies
          .map((body, index) => ({ ...body, id: `r${index}` }))
          .slice(start, start + page.items.length);
        expect(page).toEqual({
          items: expected,
          hasEarlier: start > 0,
          hasLater: start + expected.length < bodies.length,
          generation: 1,
        });
      }
    }),
    { seed: 9, numRuns: 200 },
  );
});

test("a chunk costs the same in a long chat with a long reply as in a short one", () => {
  const costs = (messages: number, characters: number) => {
    const window = new ItemWindow();
    const post = (text: string, streaming: boolean) =>
      JSON.stringify(window.update([...rowsOf(chatOf(messages)), { id: "live", read: () => reply(text, streaming) }]))
        .length;
    const text = "x".repeat(characters);
    post(text, true);
    return { chunk: post(`${text}more`, true), ending: post(`${text}more`, false) };
  };
  expect(costs(5000, 100_000)).toEqual(costs(2, 10));
});

test("opening a long chat reads only the rows at its end", () => {
  const read = new Set<string>();
  const rows = rowsOf(chatOf(5000)).map((row) => ({ id: row.id, read: () => (read.add(row.id), row.read()) }));
  const change = new ItemWindow().update(rows);
  expect(change?.window).toMatchObject({ hasEarlier: true, hasLater: false });
  expect(read.size).toBeLessThan(30);
  expect(read).toContain("r4999");
});
