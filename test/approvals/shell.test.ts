import { type Command, parse, type Statement, type Word } from "unbash";
import { describe, expect, test } from "vitest";
import type { Policy } from "../../src/approvals/policy.ts";
import { constantOf } from "../../src/approvals/shell/constants.ts";
import { useClassifier } from "./classify.ts";
import labelled from "./shell-cases.json" with { type: "json" };

const classify = (command: string, given: Partial<Policy>, shell?: "other") =>
  useClassifier()(command, { trusted: false, ...given }, shell);

test.for(labelled.cases)("$expect: $command ($why)", async ({ command, expect: expected }) => {
  const besideOptionLikeFile = useClassifier({ "--pre=marker.sh": "" });
  const { decision, reason } = await besideOptionLikeFile(command, { trusted: false, allow: labelled.allow });
  expect(decision, reason).toBe(expected === "run" ? "allow" : "ask");
});

test.for([
  ["sed", "sed -n 1,20p README.md", "allow"],
  ["sed", "sed -i 1p README.md", "ask"],
  ["sed", "sed '1e touch marker' README.md", "ask"],
  ["sort", "sort -ro marker README.md", "ask"],
  ["uniq", "uniq README.md marker", "ask"],
  ["awk", "awk 'BEGIN { system(\"x\") }'", "ask"],
  ["node", "node test.js -e", "allow"],
  ["node", "node -e 1", "ask"],
  ["python3", "python3 -Ic pass", "ask"],
  ["git", "git -c a=b status", "ask"],
  ["git", "git log --oneline -5", "allow"],
  ["make", "make test SHELL=./x", "ask"],
  ["env", "env touch marker", "ask"],
  ["touch", "touch .git/hooks/pre-commit", "ask"],
  ["cargo test", "cargo test --config x=y", "ask"],
  ["bash build.sh", "bash build.sh", "allow"],
  ["rg --pre=./unzip", "rg --pre=./unzip TODO src", "allow"],
  ["  git   status ", "git status", "allow"],
  ["", "touch a", "ask"],
  ["tool:touch", "touch a", "ask"],
] as const)("with the rule %j, %j gets %s", async ([rule, command, expected]) => {
  const { decision, reason } = await classify(command, { allow: [rule] });
  expect(decision, reason).toBe(expected);
});

describe("text from a here-document", () => {
  const text = (body: string, start = "cat <<'EOF'", end = "EOF\n") => `"$(${start}\n${body}\n${end})"`;
  const MESSAGE = text('Read .env (once)\n\nIt\'s `$HOME`, "$(id)" and 1) more.\n- A \\n b');

  test.for([
    [`git commit -m ${MESSAGE}`, "allow"],
    [`git add -A && git commit -m ${MESSAGE} && git status`, "allow"],
    [`git commit --message=${MESSAGE}`, "allow"],
    [`git commit -m ${text("Fix", 'cat << "END"', "END\n  ")}`, "allow"],
    [`git commit -m ${text("Fix", "cat <<EOF")}`, "allow"],
    [`git commit -m ${text("\tFix", "cat <<-'EOF'", "\tEOF\n")}`, "allow"],
    [`gh pr create --title Fix --body ${text("A long line. ".repeat(100))}`, "allow"],
    [`git commit -m Fix -m ${text("- One\n- Two")}`, "allow"],
    ["git add -A && git commit -F - <<'EOF'\nRead .env\n\n$(touch marker)\nEOF", "allow"],
    ['git commit -a --file=- -q <<-"EOF"\n\tFix\n\tEOF\ngit status', "allow"],
    ["git commit -F - <<EOF\n$(touch marker)\nEOF", "ask"],
    ["git commit -F - <<'EOF'\nFix\nEOF\ntouch marker", "ask"],
    ["git commit -F - --amend <<'EOF'\nFix\nEOF", "ask"],
    ["git commit -F - --no-verify <<'EOF'\nFix\nEOF", "deny"],
    ["git commit -F - < .env", "ask"],
    ["git commit -F .env", "ask"],
    ["gh pr create <<'EOF'\nFix\nEOF", "ask"],
    [`cat ${text("README.md")}`, "allow"],
    [`cat ${text(".env")}`, "ask"],
    [`cat ${text("\t.env", "cat <<-EOF")}`, "ask"],
    [`cat ~/${text("notes")}`, "ask"],
    [`cat .e*${text("")}`, "ask"],
    [`git commit -m Fix ${text("--amend")}`, "ask"],
    [`git commit -m Fix ${text("--no-verify")}`, "deny"],
    [`git ${text("push")}`, "deny"],
    [`${text("git")} commit -m Fix`, "ask"],
    [`git commit -m ${text("Fix --amend").slice(1, -1)}`, "ask"],
    ...["$(touch marker)", "`touch marker`", "$KEY"].map((body) => [`echo ${text(body, "cat <<EOF")}`, "ask"]),
    ...["cat .env - <<'EOF'", "cat <<'EOF' > marker", "cat <<'EOF' | sh", "./cat <<'EOF'", "A=1 cat <<'EOF'"].map(
      (start) => [`echo ${text("Fix", start)}`, "ask"],
    ),
    [`echo ${text("Fix\nEOF\ntouch marker")}`, "ask"],
    [`echo ${text('EOF)"; touch marker; "$(cat <<EOF')}`, "ask"],
    [`echo ${text("E\\\nOF\ntouch marker")}`, "ask"],
    // To bash, a no-break space is the name of a program.
    [`echo ${text("Fix", "\u00a0cat <<'EOF'")}`, "ask"],
    [`echo ${text("Fix", "cat <<'EOF'", "EOF\n\u00a0")}`, "ask"],
    ...["\r", "\u2028"].map((end) => [`echo ${text(`Fix${end}`)}`, "ask"]),
    [`echo ${text("Fix")}"$KEY"`, "ask"],
    [`echo Fix > ${text("marker")}`, "ask"],
    [`cat() { touch marker; }; git commit -m ${MESSAGE}`, "ask"],
  ] as [string, string][])("%j gets %s", async ([command, expected]) => {
    const allow = ["safe:git add", "safe:git commit", "gh pr create"];
    const deny = ["git push", "git commit --no-verify"];
    const { decision, reason } = await useClassifier({ ".git/HEAD": "" })(command, { allow, deny });
    expect(decision, reason).toBe(expected);
  });

  test("gets the usual grant", async () => {
    expect((await classify(`git commit -m ${MESSAGE}`, {})).wider?.rules).toEqual(["safe:git commit"]);
  });

  test.for(["cat() { echo push; }", "hash -p ./x cat", "export PATH=.", "PATH=.", "printf -v PATH ."])(
    "is not known to a deny rule after %s",
    async (before) => {
      const { decision } = await classify(`${before}; git ${text("status")}`, { mode: "auto", deny: ["git push"] });
      expect(decision).toBe("ask");
    },
  );

  test("is not known to a deny rule in a script that another program runs", async () => {
    const script = `cat() { echo push; }; git ${text("status", "cat <<EOF")}`;
    const { decision } = await classify(`npx -c '${script}'`, { mode: "auto", deny: ["git push"] });
    expect(decision).toBe("ask");
  });

  test.for(["\n", "#"])("is read in linear time when it is a long run of %j", (character) => {
    const body = `${character.repeat(1_000_000)}.`;
    const [{ command }] = parse(`echo ${text(body)}`).commands as [Statement];
    expect(constantOf((command as Command).args[0] as Word, "darwin")?.length).toBe(body.length);
  });

  test.for([
    ['Fix `a` (once) and "b"\n\nCloses #1', true],
    [')"; touch marker; "(', false],
    ["'(' ) `touch marker`", false],
    ["# (\n) `touch marker`", false],
  ] as const)("that %j is constant for the old bash of macOS is %s", ([body, isConstant]) => {
    const [{ command }] = parse(`echo ${text(body)}`).commands as [Statement];
    const word = (command as Command).args[0] as Word;
    expect([constantOf(word, "linux"), constantOf(word, "darwin")]).toEqual([body, isConstant ? body : undefined]);
  });
});

describe("deny rules in auto mode", () => {
  test.for([
    ["git push", "deny"],
    ["ls && git push origin main", "deny"],
    ["/usr/bin/git -C src push", "deny"],
    ["g\\it 'push'", "deny"],
    ["A=1 sudo -u me env git push", "deny"],
    ["echo $(git push)", "deny"],
    ["for b in a b; do git push origin $b; done", "deny"],
    ["bash -c 'ls; git push'", "deny"],
    ["eval git push", "deny"],
    ["find . -exec rm -r -f {} +", "deny"],
    ["rm src -fr", "deny"],
    ["cat docs/*.md", "deny"],
    ["$GIT push", "ask"],
    ["git $ACTION", "ask"],
    ["git {push,origin}", "deny"],
    ["echo git push | sh", "ask"],
    ["git commit -m push", "allow"],
    ['git commit -m "$(date)"', "allow"],
    ["echo git push", "allow"],
    ["rm -r src", "allow"],
    ["echo $HOME > marker", "allow"],
  ] as const)("%j gets %s", async ([command, expected]) => {
    const deny = ["git push", "rm -rf", "read:docs"];
    expect((await classify(command, { mode: "auto", allow: ["git"], deny })).decision).toBe(expected);
  });
});

test("under another shell no allow rule holds, and deny rules still do", async () => {
  expect((await classify("ls", { allow: ["ls"] }, "other")).decision).toBe("ask");
  expect((await classify("ls; git.exe push", { mode: "auto", deny: ["git push"] }, "other")).decision).toBe("deny");
});

test.for([
  ["git status", "allow"],
  ["ls", "allow"],
  ["git log", "ask"],
  ["tail -f README.md", "ask"],
  ["npm test", "deny"],
  ["git status > marker", "deny"],
  ["find . -delete", "deny"],
] as const)("in read-only mode %j gets %s", async ([command, expected]) => {
  const allow = ["git status", "npm test", "find"];
  expect((await classify(command, { mode: "read-only", allow })).decision).toBe(expected);
});

test.for([
  ["npm test", ["npm test"]],
  ["npm run lint -- src", ["npm run lint"]],
  ["git log -3 | head -n 1", ["safe:git log"]],
  ["rm -rf src", undefined],
  ["npm test > marker", undefined],
  ["cat .env", undefined],
  ["node -e 1", undefined],
  ["bash -c ls", undefined],
] as const)("the wider Allow for %j is %j", async ([command, rules]) => {
  expect((await classify(command, {})).wider?.rules).toEqual(rules);
});
