import { join } from "node:path";
import { expect } from "vitest";
import type { Chat } from "../support/chat.ts";
import { editorTest } from "../support/editor-test.ts";
import { Hold } from "../support/model-server.ts";
import { type Project, writeFiles } from "../support/project.ts";
import { longHistory } from "./long-history.ts";
import { LAST_WORDS, longReply } from "./long-reply.ts";
import { median, reportRatio, reportValue, ROUNDS, sideBySide, timed } from "./report.ts";
import { pierCommand, timeProcess } from "./timed-process.ts";

const test = editorTest({ settings: { compaction: { enabled: false } } });
const REPLY = longReply(100_000);
const HEADINGS = REPLY.split("## ").length - 1;

/** Checked in the page at each frame, as a locator would search the whole transcript and slow it down. */
const endsWith = (chat: Chat, text: string) =>
  chat.frame.waitForFunction(
    (end) => [...document.querySelectorAll("[data-item]")].at(-1)?.textContent.trimEnd().endsWith(end),
    text,
    { timeout: 120_000 },
  );

const isWhole = (chat: Chat) =>
  chat.frame.waitForFunction((count) => document.querySelectorAll(".heading").length === count, HEADINGS);

async function begin(chat: Chat) {
  await chat.idle();
  await chat.send("/new");
  await chat.sees("What shall we work on?");
  await chat.idle();
}

async function resume(chat: Chat, project: Project, messages: number) {
  await begin(chat);
  writeFiles(project.home, { "long.jsonl": longHistory(project.cwd, messages) });
  await chat.composer.fill(`/resume ${join(project.home, "long.jsonl")}`);
  return await timed(async () => {
    await chat.composer.press("Enter");
    await endsWith(chat, `const value = ${messages / 4 - 1};`);
  });
}

test("A long reply", async ({ chat, model, project, workbench }) => {
  let firstByte = 0;
  const script = () => model.reply(() => ((firstByte = performance.now()), REPLY));
  const [longestTasks, untilWhole]: [number[], number[]] = [[], []];
  const inEditor = async () => {
    await begin(chat);
    const tasks = await chat.frame.evaluateHandle(() => {
      const durations: number[] = [];
      const observer = new PerformanceObserver((list) => durations.push(...list.getEntries().map((e) => e.duration)));
      observer.observe({ type: "longtask" });
      return durations;
    });
    script();
    await chat.send("Go");
    let [ended, whole] = [0, 0];
    let typed = "";
    void endsWith(chat, LAST_WORDS)
      .then(() => (ended = performance.now()))
      .then(() => isWhole(chat))
      .finally(() => (whole = performance.now()));
    for (; !whole; typed += "x") await workbench.page.keyboard.type("x", { delay: 80 });
    await chat.idle();
    expect(await chat.composer.inputValue()).toBe(typed);
    longestTasks.push(Math.max(0, ...(await tasks.jsonValue())));
    untilWhole.push(whole - firstByte);
    return ended - firstByte;
  };
  const onCommandLine = async () => {
    script();
    return (await timeProcess(project, [...pierCommand(), "-p", "Go"], LAST_WORDS)).ended - firstByte;
  };
  const [editor, commandLine] = await sideBySide(inEditor, onCommandLine);
  reportRatio("100 KB in 25,000 chunks: editor / command line", editor, commandLine, "ms", 2);
  reportValue("  until all that is off screen is drawn too", median(untilWhole), "ms");
  // The browser reports no task under 50 ms.
  reportValue("  longest task while typing (0: none of 50 ms)", median(longestTasks), "ms", 50);
  reportValue("  the same, in the worst round", Math.max(...longestTasks), "ms");
});

test("A long chat", async ({ chat, project }) => {
  const inPlace = (messages: number) => () => resume(chat, project, messages);
  reportRatio(
    "Resume a chat in an open view: 5,000 messages / 500",
    ...(await sideBySide(inPlace(5000), inPlace(500), 3 * ROUNDS)),
    "ms",
    1.2,
  );
  await resume(chat, project, 5000);
  reportValue("  DOM elements", await chat.frame.locator("*").count(), "", 2000);
});

test("Bytes for a chunk", async ({ chat, model, project }) => {
  const posted = await chat.frame.evaluateHandle(() => {
    const count = { bytes: 0 };
    addEventListener("message", ({ data }) => (count.bytes += JSON.stringify(data).length));
    return count;
  });
  /** Each chunk waits until the one before it is on screen, so that none is sent along with another. */
  const bytesAfter = async (beginning: string) => {
    const chunks = Array.from({ length: 20 }, (_, index) => ({ hold: new Hold(), text: ` w${index + 10}` }));
    const end = new Hold();
    model.reply({ text: [beginning, ...chunks.flatMap(({ hold, text }) => [hold, text]), end] });
    await chat.send("Go");
    await endsWith(chat, LAST_WORDS);
    if (beginning === REPLY) await isWhole(chat);
    const sizes: number[] = [];
    for (const { hold, text } of chunks) {
      const before = (await posted.jsonValue()).bytes;
      hold.release();
      await endsWith(chat, text);
      sizes.push((await posted.jsonValue()).bytes - before);
    }
    end.release();
    return sizes;
  };
  await begin(chat);
  const early = await bytesAfter(LAST_WORDS);
  await resume(chat, project, 5000);
  reportRatio(
    "Bytes for a chunk: after 5,000 messages and 100 KB / at first",
    await bytesAfter(REPLY),
    early,
    "B",
    1.1,
  );
});
