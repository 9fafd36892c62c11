import { chmodSync, readdirSync, readFileSync, statSync, truncateSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { MAX_CHAT_BYTES } from "../../src/history/read-chat.ts";
import { SessionManager } from "../../src/history/session-manager.ts";
import { useFolder, writeFiles } from "../support/project.ts";
import { assistant, chain, header, jsonLines, recordsOf, said, user } from "./chats.ts";

const TEXTS = ["one", "two", "three", "four", "five"];
const CLEAN = jsonLines(header(), ...chain(...TEXTS));

const fileWith = (text: string) => join(useFolder({ "chat.jsonl": text }), "chat.jsonl");

/** Adds a message, and gives the chat as it then opens. */
function continued(path: string): SessionManager {
  const history = SessionManager.open(path);
  history.appendMessage(user("more"));
  history.dispose();
  return SessionManager.open(path);
}

test.for([
  ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
  ["CR", CLEAN.replaceAll("\n", "\r")],
  ["a byte order mark", `\uFEFF${CLEAN}`],
  ["blank lines", `\n${CLEAN.replaceAll("\n", "\n \t\n\n")}`],
  ["no last line break", CLEAN.trimEnd()],
  ["a line that was written twice", `${CLEAN}${CLEAN.split("\n").at(-2)}\n`],
])("a file with %s reads as a clean one, and goes on", ([, text = ""]) => {
  const history = continued(fileWith(text));
  expect([said(history), history.problems]).toEqual([[...TEXTS, "more"], []]);
});

test("entries and messages of unknown kinds are kept, in a fork too", () => {
  const unknown = [{ type: "hologram", depth: 3 }, { message: { role: "oracle" } }];
  const history = continued(fileWith(jsonLines(header(), ...chain("one", "two", ...unknown, "three"))));
  const fork = SessionManager.forkFrom(history.getSessionFile()!, "/work", useFolder());
  fork.dispose();
  expect(history.problems).toEqual([]);
  expect(said(history).filter(Boolean)).toEqual(["one", "two", "three", "more"]);
  expect(recordsOf(fork.getSessionFile()!).slice(3, 5)).toMatchObject(unknown);
});

describe("damage", () => {
  test("a file that is cut at any byte keeps every whole line, and goes on", () => {
    const path = fileWith("");
    const firstMessage = CLEAN.indexOf("\n") + 1;
    fc.assert(
      fc.property(fc.integer({ min: firstMessage, max: CLEAN.length }), (length) => {
        writeFiles("", { [path]: CLEAN.slice(0, length) });
        const whole = CLEAN.slice(0, length + 1).split("\n").length - 2;
        expect(said(continued(path))).toEqual([...TEXTS.slice(0, whole), "more"]);
      }),
      { seed: 1 },
    );
  });

  test("whichever lines are damaged, and however, each is reported and the rest show", () => {
    const path = fileWith("");
    const harm = fc.constantFrom<(line: string) => string>(
      (line) => line.slice(0, -9),
      (line) => line.slice(0, 12),
      (line) => "\0".repeat(line.length),
      (line) => line.replace('"content":', '"contents":').replace('"session"', "7"),
      () => "null",
      () => "<<<<<<< HEAD",
    );
    const harms = fc.array(fc.option(harm, { freq: 2 }), { minLength: 5, maxLength: 5 });
    fc.assert(
      fc.property(harms, (toApply) => {
        const [head, ...lines] = CLEAN.trimEnd().split("\n");
        const damaged = [head, ...lines.map((line, index) => toApply[index]?.(line) ?? line), ""].join("\n");
        writeFiles("", { [path]: damaged });
        const history = continued(path);
        expect(said(history)).toEqual([...TEXTS.filter((_text, index) => !toApply[index]), "more"]);
        expect(history.problems).toMatchObject(
          toApply.flatMap((applied, index) => (applied ? [{ path, line: index + 2 }] : [])),
        );
        expect(readFileSync(path, "utf8").startsWith(damaged)).toBe(true);
      }),
      { seed: 1 },
    );
  });

  test("a damaged header costs no message", () => {
    const history = continued(fileWith(CLEAN.slice(20)));
    expect([said(history), history.problems]).toMatchObject([[...TEXTS, "more"], [{ line: 1 }]]);
  });

  test("a first write that was torn in the header leaves a chat that can go on", () => {
    expect(said(continued(fileWith(CLEAN.slice(0, 40))))).toEqual(["more"]);
  });

  test("a file that a crash left empty is not listed, and a chat can go on in it", async () => {
    const path = fileWith("");
    expect(await SessionManager.list("/work", dirname(path))).toEqual([]);
    expect(said(continued(path))).toEqual(["more"]);
  });

  test("an entry that another program appended to a torn line is not lost", () => {
    const lines = CLEAN.split("\n");
    const history = SessionManager.open(
      fileWith([...lines.slice(0, 2), `${lines[2]?.slice(0, 90)}${lines[3]}`, ...lines.slice(4)].join("\n")),
    );
    expect([said(history), history.problems]).toMatchObject([["one", "three", "four", "five"], [{ line: 3 }]]);
  });

  test("a compaction whose first kept entry is lost keeps the ones after it", () => {
    const compaction = { type: "compaction", summary: "summary", firstKeptEntryId: "e2", tokensBefore: 1 };
    const text = jsonLines(header(), ...chain(...TEXTS, compaction)).replace(/.*"three".*/, "lost");
    expect(said(SessionManager.open(fileWith(text)))).toEqual(["summary", "four", "five"]);
  });

  test("parents that form a circle do not hang", () => {
    const history = SessionManager.open(fileWith(CLEAN.replace('"parentId":null', '"parentId":"e4"')));
    expect(said(history)).toEqual(TEXTS);
  });
});

describe("older formats", () => {
  const hook = { role: "hookMessage", customType: "note", content: "hooked", display: true, timestamp: 1 };
  const linear = (message: object) => ({ type: "message", timestamp: header().timestamp, message });
  const version1 = jsonLines(
    header({ version: undefined }),
    ...[user("old"), assistant("older"), user("kept"), hook].map(linear),
    { type: "compaction", timestamp: header().timestamp, summary: "summary", firstKeptEntryIndex: 3, tokensBefore: 1 },
  );
  const version2 = jsonLines(header({ version: 2 }), ...chain("kept", { message: hook }));

  test.for([
    { version: 1, text: version1, context: ["summary", "kept", "hooked"] },
    { version: 2, text: version2, context: ["kept", "hooked"] },
  ])("version $version opens untouched, and is kept when the chat goes on", ({ version, text, context }) => {
    const path = fileWith(text);
    chmodSync(path, 0o600);
    const { mode } = statSync(path);
    expect(said(SessionManager.open(path))).toEqual(context);
    expect(readFileSync(path, "utf8")).toBe(text);

    const history = continued(path);
    expect(said(history)).toEqual([...context, "more"]);
    expect(history.buildSessionContext().messages.at(-2)).toMatchObject({ role: "custom" });
    expect(recordsOf(path)[0]).toMatchObject({ version: 3, id: "chat" });
    expect(statSync(path).mode).toBe(mode);
    expect(readFileSync(`${path}.v${version}.bak`, "utf8")).toBe(text);
    expect(readdirSync(dirname(path))).toHaveLength(2);
  });

  test("damage in version 1 does not move what a compaction keeps", () => {
    const history = SessionManager.open(fileWith(version1.replace(/.*"older".*/, "lost")));
    expect(said(history)).toEqual(["summary", "kept", "hooked"]);
  });
});

describe("what is no chat is refused by name", () => {
  test.for([
    ["other text", "Dear diary\n", "not in pi's history format"],
    ["another program's JSON lines", '{"type":"user","text":"hi"}\n', "not in pi's history format"],
    ["a newer format", jsonLines(header({ version: 4 })), "version 4"],
  ])("%s", ([, text = "", reason = ""]) => {
    expect(() => SessionManager.open(fileWith(text))).toThrow(new RegExp(`chat\\.jsonl.*${reason}`));
  });

  test("a file past the size limit", () => {
    const path = fileWith(CLEAN);
    truncateSync(path, MAX_CHAT_BYTES + 1);
    expect(() => SessionManager.open(path)).toThrow("500 MB");
  });

  test("and is passed over when the latest chat is continued", () => {
    const folder = useFolder({ "chat.jsonl": CLEAN });
    writeFiles(folder, { "newer.jsonl": "Dear diary\n", "empty.jsonl": "" });
    expect(said(SessionManager.continueRecent("/work", folder))).toEqual(TEXTS);
  });
});

test("a very long chat opens, forks and makes a tree", () => {
  const history = SessionManager.open(
    fileWith(
      jsonLines(header()) +
        chain(...Array<string>(50_000).fill("again"))
          .map((entry) => jsonLines(entry))
          .join(""),
    ),
    useFolder(),
  );
  const fork = history.branchedCopy(history.getLeafId());
  fork.dispose();
  expect([said(fork).length, history.getTree().length]).toEqual([50_000, 1]);
});
