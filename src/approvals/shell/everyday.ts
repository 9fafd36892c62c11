/** What a grant may cover: the everyday forms of commands, without their destructive twins. */
import { atMost, each, first, type Form, matcher, none } from "./forms.ts";
import { isInlineCode, onlyReads, riskyArguments, WRAPPERS } from "./programs.ts";
import { isOption, programName, type ShellWord } from "./words.ts";

interface EverydayForm extends Form {
  /** The arguments only go to a check of the project's own, so a plain rule is narrow enough. */
  plain?: true;
}

export interface Everyday {
  /** The words that a grant for it names. */
  name: string[];
  plain: boolean;
}

const NAME = String.raw`[\w@][\w@./-]*`;
const CHECK = "(test|tests|lint|check|typecheck|type-check|types|build|compile|coverage|verify|dev|start)";
const CHECK_SCRIPT = String.raw`(${CHECK}(:[\w:-]+)?|format:check)`;
const WORKSPACE = `(--filter|-F|--workspace|-w|workspace)[ =]${NAME}|-r|--recursive|--workspaces`;
const RUNNER = "(npx|bunx|(npm|pnpm|yarn|bundle) exec|pnpm|yarn|(uv|poetry|pipenv|pdm) run) ";
const PYTHON_RUNNER = `(${RUNNER})?(python3? -m )?`;

const FORMS: readonly EverydayForm[] = [
  { command: `(npm|pnpm|yarn|bun)( (${WORKSPACE}))*( run)? ${CHECK_SCRIPT}`, plain: true },
  { command: "cargo (test|check|build)|go (test|vet)", plain: true },
  { command: "cargo (clippy|doc|nextest run|fmt --check)|go build|(deno|dotnet|swift|mix) test|node --test" },
  { command: `(${RUNNER})?(vue-)?tsc --noEmit`, accepts: each(/^(?!false$)/) },
  { command: `(${RUNNER})?(tsc|vue-tsc|eslint|vitest|jest|mocha|playwright test|prettier --check|biome check|rspec)` },
  { command: `${PYTHON_RUNNER}(pytest|unittest|mypy|pyright|flake8|pylint|ruff check|(ruff format|black) --check)` },
  // A further operand would be another target.
  { command: String.raw`(make|just|mvn|gradle|\./gradlew|\./mvnw) ${CHECK}`, options: "-kqs -j=", accepts: none },
  { command: "mkdir", options: "-pv" },

  { command: "git add", options: "-Auv --all --update" },
  { command: "git commit", options: "-aqs -m= --all --message= --quiet --signoff" },
  { command: "git commit( -[aqs]+)* (-[aqs]*F -|--file=-)", options: "-aqs --all --quiet --signoff" },
  { command: "git (checkout -b|switch -c)", options: "-q", accepts: atMost(2) },
  { command: "git (switch|branch|tag)", options: "-q", accepts: atMost(2) },
  { command: "git reset", options: "-q", accepts: first(/^(HEAD)?$/) },
  { command: "git merge", options: "-q -m= --ff-only --no-ff --no-edit" },
  { command: "git restore --staged", options: "-q" },
  { command: "git stash( (push|pop|apply))?", options: "-qu -m= --include-untracked", accepts: none },
  // A refspec with `+` or `:` overwrites or deletes.
  { command: "git push", options: "-quv --set-upstream", accepts: each(/^\w[\w./-]*$/) },
  { command: "git (fetch|pull)", options: "-qv --all --tags --ff-only", accepts: each(/^\w[\w./-]*$/) },
  { command: "gh (repo|pr|issue|run|release|workflow) (view|list|status|diff|checks)" },
  { command: "docker (ps|images|logs|build|compose (ps|logs|build))|kubectl (get|describe|logs)" },
  { command: "terraform (plan|validate)|aws s3 ls" },
];

export const everydayForm = matcher(FORMS);

/** Variables that only change how a program reports. */
const QUIET_VARIABLE =
  /^(CI|NO_COLOR|FORCE_COLOR|TZ|LANG|LC_ALL|RUST_BACKTRACE|PYTHONUNBUFFERED)=[\w.-]*$|^NODE_ENV=test$/;
/** One use of these says nothing about the next. */
const DESTRUCTIVE = new Set("rm rmdir mv dd shred truncate chmod chown kill pkill killall curl wget".split(" "));
/** Any word can turn these into something else, so only their everyday forms are let through. */
const MANY_SIDED = new Set(
  `git gh docker podman kubectl helm terraform aws gcloud az rsync systemctl crontab
  make just mvn mvnw gradle gradlew mkdir`.split(/\s+/),
);
const ALARMING_OPTION = /^-([a-zA-Z]{0,3}[fy][a-zA-Z]{0,3}|[DouwX])$/;
const ALARMING_WORDS = new Set(
  `force hard yes delete del remove rm mv destroy drop prune purge clean clear reset flush flushall flushdb wipe truncate
  install uninstall set unset edit stop down kill rollback downgrade overwrite fix noqa write update basetemp
  out outfile outdir deploy publish unpublish push prod production`.split(/\s+/),
);
/** A grant for a rehearsal must not cover the real thing. */
const REHEARSAL = /^--?(dry-?run|check|no-run|list|help)/i;
const FILE_NAME = /^[^\s-]*[./]\S*$/;

function isAlarming(word: string): boolean {
  return (
    ALARMING_OPTION.test(word) ||
    word
      .toLowerCase()
      .split(/[^a-z]+/)
      .some((part) => ALARMING_WORDS.has(part))
  );
}

/** The number of words before the program that change nothing about it, as in `CI=1 timeout 60 npm test`. */
export function quietLead(words: readonly string[]): number {
  const [word = "", next = ""] = words;
  if (QUIET_VARIABLE.test(word)) return 1 + quietLead(words.slice(1));
  if (word === "env" && QUIET_VARIABLE.test(next)) return 1 + quietLead(words.slice(1));
  return word === "timeout" && /^[\d.]+[smh]?$/.test(next) && !words[2]?.includes("=") ? 2 : 0;
}

export function everyday(command: readonly ShellWord[]): Everyday | undefined {
  const match = everydayForm(command);
  if (!match) return undefined;
  const { options, plain = false } = match.form;
  const words = command.map(({ value }) => value);
  const [name, rest] = [words.slice(0, match.length), words.slice(match.length)];
  if (options !== undefined) return { name, plain };
  // After a runner such as `npx`, the options are the tool's own.
  const isRisky = riskyArguments([plain ? (name[0] ?? "") : "", ...rest]).length > 0;
  const isOdd = (word: string): boolean => isAlarming(word) || REHEARSAL.test(word);
  return isRisky || rest.filter(isOption).some(isOdd) || name.some((word) => word.includes(":") && isOdd(word))
    ? undefined
    : { name, plain };
}

/** In a command of no everyday form, the places of the words that could make it a destructive twin. */
export function unusualWords(words: readonly string[]): number[] {
  const [name = "", second = ""] = words;
  const program = programName(name);
  const places = [...words.keys()];
  if (onlyReads(words)) return riskyArguments(words);
  if (MANY_SIDED.has(program) || DESTRUCTIVE.has(program) || isOption(name)) return places;
  const start = /^(npx|bunx|uvx)$/.test(program) ? 1 : /^(run|exec|dlx)$/.test(second) ? 2 : words.length;
  return [
    ...riskyArguments(words),
    ...words.flatMap((word, index) => (!FILE_NAME.test(word) && isAlarming(word) ? index : [])),
    ...(start < words.length ? unusualWords(words.slice(start)).map((index) => index + start) : []),
  ];
}

/** Whether the command is too grave, or too much of its moment, to be offered as a grant even word for word. */
export function isOneOff(words: readonly string[]): boolean {
  const program = programName(words[0] ?? "");
  return DESTRUCTIVE.has(program) || WRAPPERS.has(program) || isInlineCode(words);
}
