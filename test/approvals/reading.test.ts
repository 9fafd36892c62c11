import { delimiter } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { MODES } from "../../src/approvals/policy.ts";
import { rows, useClassifier } from "./classify.ts";

const REPOSITORY = { ".git/HEAD": "" };

const READING = rows(String.raw`
  ls
  ls -la src
  ls -R docs
  ls *.md
  pwd
  cat README.md
  cat -n src/a.ts | sed -n '10,20p'
  head -20 README.md
  head -n 5 src/*.ts
  tail -n +2 README.md
  wc -l *.md src/*.ts
  grep -rn TODO src
  grep -rnE 'foo|bar' src --include='*.ts'
  grep -r --include=*.ts -l foo .
  grep -A3 -i /api/users src/a.ts
  grep -c "" README.md
  rg TODO
  rg -n --type ts -g '*.ts' 'a|b' src
  rg --files | head -50
  find . -name '*.ts' -not -path './node_modules/*'
  find src -type f -mtime -1 | sort | uniq -c
  find . -maxdepth 2 \( -name a -o -name b \) -print
  fd -e ts index
  tree -L 2 -I node_modules
  du -sh src
  stat README.md
  file src/a.ts
  diff -u README.md src/a.ts
  sed -n '/^import/,/^$/p' src/a.ts
  sed -E 's/[0-9]+\./b/g' README.md
  awk -F: '{print $1}' README.md
  jq -r '.scripts | keys[]' package.json
  cut -d/ -f1 README.md | sort -u
  tr a-z A-Z < README.md
  sha256sum README.md
  echo done
  printf '%s\n' a b
  which node
  command -v cargo
  node --version
  node -v && npm -v
  python3 -V; pip --version; java -version; g++ --version
  date +%F
  sleep 2
  sleep 0.5s && cat README.md
  realpath src
  test -f README.md && echo yes || echo no
  [ -d src ] && ls src
  cd src && ls -1 2>/dev/null
  grep -rn --include=*.{ts,tsx} --context=2 foo .
  grep -r --exclude-dir={node_modules,.git} --exclude='.env*' KEY .
  rg KEY -g '!node_modules'
  cat {src/a.ts,README.md}
  sed -n -e 1,40p README.md
  sed 's|src/||g' README.md
  awk '$3 > 5 || NR == 1 {printf "%s\n", $1}' README.md
  ls src; echo "exit: $?"
  LC_ALL=C sort README.md
  timeout 5 grep -n a README.md
`);

const GIT = rows(`
  git status
  git status --short -uno
  git diff
  git diff --stat HEAD~1 -- src
  git diff --cached -U0
  git log --oneline -10
  git log -n 5 --format='%h: %s' --since=2.weeks
  git --no-pager log -p -- README.md
  git -C src status -sb
  git show HEAD:README.md
  git blame -L 1,5 README.md
  git branch -a
  git branch --show-current
  git tag --list 'v*'
  git stash list
  git remote -v
  git remote get-url origin
  git config user.name
  git rev-parse --abbrev-ref HEAD
  git ls-files | wc -l
  git grep -n TODO -- src
  git clean -nd
`);

const HARMFUL = rows(String.raw`
  sort -o README.md README.md
  sort --compress-program=./x README.md
  sort -T . README.md
  uniq README.md out
  uniq src/*.ts
  uniq README.md -c out
  xxd README.md out
  find . -delete
  find . -name x -exec rm {} +
  find . -fprint out
  find -- . -delete
  find . -name -delete
  fd -x rm
  sed -i s/a/b/ README.md
  sed -n '1w out' README.md
  sed 's/a/b/w out' README.md
  sed 's/a/id/e' README.md
  sed -n '1r /etc/passwd' README.md
  sed -n 1p README.md --in-place
  awk '{print > "out"}' README.md
  awk 'BEGIN {system("id")}'
  awk 'BEGIN {print ENVIRON["KEY"]}'
  jq -n env
  jq '$ENV' package.json
  jq -f prog.jq package.json
  rg --pre ./x TODO
  tree -o out
  tree -Io x out
  tail -f README.md
  sleep infinity
  yarn -v
  pnpm --version
  cargo --version
  go version
  python3 -v
  python3 -m pip --version
  npm version patch
  npm -v install
  ruby -v app.rb
  make --version deploy
  date -s tomorrow
  date 01010000
  file -C -m magic
  sha256sum -c sums
  printf -v PATH x
  printf %n PATH
  test -v 'a[$(id)]'
  env
  printenv
  echo $OPENAI_API_KEY
  cat /proc/self/environ
  ./ls
  src/cat README.md
  PATH=. ls
  LD_PRELOAD=./x.so ls
  GIT_EXTERNAL_DIFF=./x git diff
  env GIT_DIR=x git status
  timeout 5 rm README.md
  ls > out
  ls | xargs rm
  git -c core.pager=./x log
  git --git-dir=src status
  git diff --output=out
  git log --ext-diff -p
  git log -S --output=out
  git grep -O./x TODO
  git branch -D main
  git branch new
  git tag -d v1
  git stash
  git reflog expire --all
  git reflog delete HEAD
  git remote remove origin
  git clean -fd
  git clean -n --no-dry-run
  git config --list
  git config user.name Other
  sed -n -e 1p -e 'w out' README.md
  sed 's|a|b|w out' README.md
  awk '$1 > 5 {print | "sh"}' README.md
  sort {-o,README.md} README.md
  echo "$? $KEY"
`);

const PRIVATE = rows(`
  cat .env
  head -1 .e*
  sed -n 1p .env
  jq . .env
  grep -rnE KEY
  grep -r KEY .
  grep -e KEY .env
  grep -r KEY -- . --include=*.ts
  grep -r --exclude=.env --include='.e*' KEY .
  grep -r --exclude-dir=.env KEY .
  cat {README.md,.env}
  rg -ng '.e*' KEY
  git grep KEY
  rg -uu KEY
  rg -L KEY
  rg -t sh KEY
  diff -r . src
  git show HEAD:.env
  git -C link-out status
  ls ..
  ls link-out
  find / -name x
  cat link-out/outside.txt
  head README.md -n /etc/passwd
  cd .. && ls
`);

test.for([...READING, ...GIT])("%s runs unasked in every mode", async (command) => {
  const classify = useClassifier(REPOSITORY);
  for (const mode of MODES) expect(await classify(command, { mode })).toMatchObject({ decision: "allow" });
});

test("git waits for trust, and nothing else does", async () => {
  const classify = useClassifier(REPOSITORY);
  for (const command of GIT) expect((await classify(command, { trusted: false })).reason).toContain("not trusted");
  for (const command of READING) expect((await classify(command, { trusted: false })).decision).toBe("allow");
});

test.for(HARMFUL)("%s does not run unasked", async (command) => {
  const classify = useClassifier(REPOSITORY);
  for (const mode of ["read-only", "auto-edit"] as const)
    expect((await classify(command, { mode })).decision).not.toBe("allow");
});

test.for(PRIVATE)("%s asks", async (command) => {
  expect((await useClassifier()(command)).decision).toBe("ask");
});

test("a search that heeds git passes over what is ignored, and finds what is brought back", async () => {
  const files = { ...REPOSITORY, ".gitignore": ".env\nvenv/", "venv/lib/ca.pem": "" };
  const decide = async (command: string, more = {}) => (await useClassifier({ ...files, ...more })(command)).decision;
  for (const command of ["rg KEY", "git grep KEY"]) expect(await decide(command)).toBe("allow");
  for (const command of ["rg KEY venv", "rg --no-ignore KEY", "grep -r KEY"]) expect(await decide(command)).toBe("ask");
  expect(await decide("rg KEY", { ".ignore": "!.env" })).toBe("ask");
  expect(await decide("rg KEY", { ".gitignore": "venv\n!.env" })).toBe("ask");
});

test("git diff asks outside a repository, where it shows every file", async () => {
  expect((await useClassifier()("git diff . src")).decision).toBe("ask");
});

test("Restricted Mode runs no command", async () => {
  expect((await useClassifier()("ls", { restricted: true })).decision).toBe("deny");
});

test("a file that a pattern would turn into an option makes it ask", async () => {
  expect((await useClassifier({ "-oREADME.md": "" })("sort *.md")).decision).toBe("ask");
});

test("git asks in a bare repository among the project's files", async () => {
  const classify = useClassifier({ ".git/HEAD": "", "vendor/HEAD": "", "vendor/refs/a": "" });
  expect((await classify("cd src && git status")).decision).toBe("allow");
  expect((await classify("cd vendor/refs && git status")).decision).toBe("ask");
  expect((await classify("git -C vendor log")).decision).toBe("ask");
});

test("a program of the project's that PATH puts in a reader's place asks", async () => {
  const classify = useClassifier({ "bin/ls": "", cat: "" });
  vi.stubEnv("PATH", [`${classify.cwd}/bin`, ".", process.env.PATH].join(delimiter));
  onTestFinished(() => void vi.unstubAllEnvs());
  const commands = ["ls", "cat README.md", `echo "$(cat <<'EOF'\na\nEOF\n)"`, "wc README.md"];
  const verdicts = await Promise.all(commands.map((command) => classify(command)));
  expect(verdicts.map(({ decision }) => decision)).toEqual(["ask", "ask", "ask", "allow"]);
});
