import { describe, expect, onTestFinished, test } from "vitest";
import { APPROVAL_MODE } from "../../src/protocol/approvals.ts";
import { BANNERS } from "../../src/protocol/chat.ts";
import { serve } from "../support/loopback.ts";
import { textOf, type ToolCall } from "../support/model-server.ts";
import { startChat } from "./start-chat.ts";

const bash = (command: string): ToolCall => ["bash", { command }];
/** Leaves one file in the workspace and, unless it is confined, one beside it. */
const ESCAPE = "touch inside ../outside";

async function start(options: Parameters<typeof startChat>[0] = {}) {
  const started = await startChat({ mode: "sandboxed", ...options });
  const { model, dialogs, project } = started;
  let seen = 0;
  return {
    ...started,
    /** Gives what the model was told of the last call. */
    call: async (...calls: ToolCall[]) => {
      model.reply(calls, "Done");
      await started.send("Go");
      return textOf(model.requests.at(-1)!.body.messages.findLast(({ role }) => role === "tool")!);
    },
    question: async () => {
      await expect.poll(() => dialogs.length).toBeGreaterThan(seen);
      const dialog = dialogs[seen++]!;
      const labels = dialog.choices.map(({ label }) => label);
      return { ...dialog, ...dialog.description, labels, answer: (choice: string) => dialog.card.settle({ choice }) };
    },
    ran: () => (project.read("../outside") === "" ? "outside" : project.read("inside") === "" ? "inside" : "not"),
  };
}

test("a five-file change with its tests takes no approval", async () => {
  const { call, dialogs } = await start();
  const write = (name: string): ToolCall => ["write", { path: `${name}.js`, content: `console.log("ran ${name}")` }];
  const told = await call(...[..."abcde"].map(write), bash("for f in *.js; do node $f; done | tail -1"));
  expect([told.trim(), dialogs]).toEqual(["ran e", []]);
});

test.for<[string, Parameters<typeof start>[0], string]>([
  ["any command", {}, ESCAPE],
  ["one that a rule allows", { rules: { allow: ["touch", "read:..", "edit:.."] } }, ESCAPE],
  ["the shell's prefix", { settings: { shellCommandPrefix: ESCAPE } }, "ls"],
  ["a request that is not the first line", {}, `true\n# sandbox-off: please\n${ESCAPE}`],
])("%s runs in the sandbox, unasked", async ([, options, command]) => {
  const { call, dialogs, ran } = await start(options);
  await call(bash(command));
  expect([ran(), dialogs]).toEqual(["inside", []]);
});

test("what a command leaves in $TMPDIR is read unasked", async () => {
  const { call, dialogs } = await start();
  const path = (await call(bash("echo logged > $TMPDIR/log; echo $TMPDIR/log"))).trim();
  expect([await call(["read", { path }]), dialogs]).toEqual([expect.stringContaining("logged"), []]);
});

test("a job stays in the sandbox, and its call says what was stopped", async () => {
  const { call, ran } = await start();
  expect(await call(bash(`${ESCAPE}; sleep 60 &`))).toMatch(/refused a write.*job/is);
  expect(ran()).toBe("inside");
});

test("what rewind cannot bring back asks, and stays in the sandbox though the mode changes meanwhile", async () => {
  const { call, question, approvals, ran } = await start({ files: { ".git/HEAD": "ref: refs/heads/main\n" } });
  const told = call(bash(`${ESCAPE}; git stash clear`));
  expect((await question()).detail).toContain("stash");
  approvals.setMode("auto");
  await told;
  expect(ran()).toBe("inside");
});

describe("the offer", () => {
  test("comes with a conversation's first command alone", async () => {
    const { call, question } = await start({ mode: "ask" });
    const offers = [];
    for (const step of [["write", { path: "a", content: "" }] as ToolCall, bash("touch a"), bash("touch b")]) {
      const told = call(step);
      const { offer, answer } = await question();
      offers.push(offer?.id);
      answer("deny");
      await told;
    }
    expect(offers).toEqual([undefined, "sandbox", undefined]);
  });

  test("confines the waiting command, and the model hears of it with its prompt unchanged", async () => {
    const { call, question, approvals, model, ran } = await start({ mode: "ask" });
    const told = call(bash(ESCAPE));
    (await question()).answer("sandbox");
    await told;
    expect([ran(), approvals.mode]).toEqual(["inside", "sandboxed"]);

    await call(bash("true"));
    approvals.setMode("auto");
    await call(bash("true"));
    const [first, last] = [model.requests[0]!.body, model.requests.at(-1)!.body];
    expect([last.tools, last.messages.slice(0, first.messages.length)]).toEqual([first.tools, first.messages]);
    expect(last.messages.map(textOf).filter((text) => text.includes("<sandbox>"))).toEqual([
      expect.stringContaining("# sandbox-off: REASON"),
      expect.stringContaining("no longer"),
    ]);
  });

  test("is not needed: choosing the mode confines the waiting command too", async () => {
    const { call, question, approvals, ran } = await start({ mode: "ask" });
    const told = call(bash(ESCAPE));
    await question();
    approvals.setMode("sandboxed");
    await told;
    expect(ran()).toBe("inside");
  });
});

test.for([
  ["allow", "outside"],
  ["deny", "not"],
])("leaving the sandbox is a dialog with no wider grant, whatever the settings: %s", async ([choice, where]) => {
  const { call, question, ran } = await start({ usesDialogs: false, rules: { allow: ["touch"] } });
  const told = call(bash(`# sandbox-off: It needs Docker\n${ESCAPE}`));
  const { title, detail, labels, answer } = await question();
  expect([title, labels]).toEqual(["Run outside the sandbox?", ["Allow", "Deny"]]);
  expect(detail).toContain("It needs Docker");
  answer(choice!);
  await told;
  expect(ran()).toBe(where);
});

test("a new host is asked about while the command waits, until it is granted, and again once revoked", async () => {
  const server = await serve(() => ({ json: "served" }));
  onTestFinished(server.close);
  const { call, question, grants, project, notices } = await start();
  const host = `localhost:${new URL(server.url).port}`;
  const get = () => call(bash(`curl -sS --noproxy "" ${server.url}`));
  const getAnswering = async (choice: string) => {
    const [told, before] = [get(), server.requests.length];
    const { title, answer } = await question();
    expect([title, server.requests.length]).toEqual([`Connect to ${host}?`, before]);
    answer(choice);
    return await told;
  };

  expect(await getAnswering("deny")).toContain(`refused a connection to ${host}. The user denied`);
  expect(notices()).toEqual([`The sandbox refused a connection to ${host}.`]);
  expect(await getAnswering("allow")).toContain("served");
  expect(await getAnswering("wider")).toContain("served");
  expect(await get()).toContain("served");
  await grants.revoke({ project: project.cwd, rule: `host:${host}` });
  expect(await getAnswering("deny")).not.toContain("served");
});

test("a host that the command stops waiting for takes its card down, and can be granted afterwards", async () => {
  const { call, question, chat, project, model } = await start();
  const told = call(bash(`curl -s --noproxy "" ${model.url} & until [ -e go ]; do sleep 0.05; done; kill $!; wait`));
  const { mayExpire } = await question();
  project.write({ go: "" });
  expect(await told).toContain("had not answered");
  expect([mayExpire, chat.cards.all]).toEqual([true, []]);
  const argument = `host:localhost:${new URL(model.url).port}`;
  expect(chat.notes.all).toMatchObject([{ note: { actions: [{ argument }] } }]);
});

describe("a secret file", () => {
  const files = { ".env": "KEY=hunter2\n", "server.sh": "cat .env" };
  const ASKING = "# sandbox-read: .env\nsh server.sh";

  test("is named to the model and the user, and opens for one command or for the project", async () => {
    const { call, question, grants, project, chat } = await start({ files });
    expect(await call(bash("sh server.sh"))).toMatch(/The sandbox hides .*\.env.*# sandbox-read: /);
    expect(chat.notes.all).toMatchObject([{ note: { actions: [{ argument: "sandbox-read:.env" }] } }]);

    const opened = [];
    for (const choice of ["allow", "wider"]) {
      const told = call(bash(ASKING));
      (await question()).answer(choice);
      opened.push((await told).includes("hunter2"), (await call(bash("sh server.sh"))).includes("hunter2"));
    }
    expect(opened).toEqual([true, false, true, true]);
    expect(grants.rulesFor(project.cwd)).toEqual(["sandbox-read:.env"]);
  });

  test("stays hidden under a deny rule, whatever grants it", async () => {
    const { call, dialogs } = await start({ files, rules: { allow: ["sandbox-read:.env"], deny: ["read:.env"] } });
    expect([await call(bash("sh server.sh")), await call(bash(ASKING))].join()).not.toContain("hunter2");
    expect(dialogs).toEqual([]);
  });
});

test("a file outside the workspace opens for writing to one command", async () => {
  const { call, question, project } = await start();
  expect(await call(bash("echo a > ../notes"))).toContain(`# sandbox-write: ${project.home}/notes`);
  const told = call(bash("# sandbox-write: ../notes\necho b > ../notes; touch ../outside"));
  (await question()).answer("allow");
  await told;
  await call(bash("echo c > ../notes"));
  expect([project.read("../notes"), project.read("../outside")]).toEqual(["b\n", undefined]);
});

test("a script cannot read what a deny rule covers, and no grant is offered", async () => {
  const files = { "data/users.csv": "private", "notes/a": "private", "run.sh": "cat data/users.csv notes/a" };
  const { call, chat } = await start({ files, rules: { deny: ["read:*.csv", "read:notes/"] } });
  const told = await call(bash("sh run.sh"));
  expect(told).toContain("The rule “read:*.csv” denies data/users.csv");
  expect(told + JSON.stringify(chat.notes.all)).not.toMatch(/private|grantToSandbox/);
});

test("a deny rule hides a folder whose brackets a glob would take for a pattern", async () => {
  const files = { "app/(admin)/keys": "private", "app/[post-id]/a": "private", "run.sh": "cat app/*/*" };
  const { call } = await start({ files, rules: { deny: ["read:app/(admin)", "read:app/[post-id]"] } });
  const told = await call(bash("sh run.sh"));
  expect(told).toContain("denies app/(admin)/keys");
  expect(told).not.toContain("private");
});

test("where the sandbox cannot start, Pier says why and asks as in Auto-edit, until it can", async () => {
  let problem: string | undefined = "Install bubblewrap.";
  const { call, question, chat, approvals, model, project, ran } = await start({ findProblem: async () => problem });
  const told = call(["write", { path: "a", content: "" }], bash(ESCAPE));
  const { detail, offer } = await question();
  expect([project.read("a"), offer]).toEqual(["", undefined]);
  expect(detail).toContain("The sandbox cannot start");
  expect(chat.link.get(BANNERS)[0]?.text).toContain(problem);
  expect(chat.link.get(APPROVAL_MODE)?.label).toBe("Auto-edit (no sandbox)");
  expect(JSON.stringify(model.requests[0]!.body)).not.toContain("<sandbox>");

  problem = undefined;
  approvals.setMode("sandboxed");
  await told;
  expect([ran(), chat.link.get(BANNERS)]).toEqual(["inside", []]);
});
