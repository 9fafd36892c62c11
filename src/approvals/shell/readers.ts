/**
 * The commands that run without asking: each ends by itself, writes nothing, starts nothing, and reads only what it
 * names.
 */
import { atMost, each, first, type Form, matcher, none } from "./forms.ts";

const DIGITS = "-0123456789";

/** Versions of sed disagree about a `/` or `]` in brackets, so only plain ones are known. */
const SED_PATTERN = String.raw`/([^/\\[\n]|\\[^\n]|\[\^?[\w .-]+\])*/`;
const SED_ADDRESS = String.raw`(\d+|\$|${SED_PATTERN})`;
const SED_REPLACE = String.raw`s${SED_PATTERN}([^/\\\n]|\\[^\n])*/[gpI\d]*`;
const SED_OTHER_REPLACE = String.raw`s(\|([^|\\[\n]*\|){2}|#([^#\\[\n]*#){2})[gpI\d]*`;
const SED_ACTION = `[pqd=]|${SED_REPLACE}|${SED_OTHER_REPLACE}`;
const SED_STEP = String.raw`(${SED_ADDRESS}(,(\+\d+|${SED_ADDRESS}))?)?(${SED_ACTION})`;
/** Printing, leaving out and replacing. Its other commands read, write and run. */
const SED_SCRIPT = new RegExp(`^${SED_STEP}(; ?${SED_STEP})*;?$`);
/** Before the first `print`, `>` and `|` compare. After it they may write to a file or a program. */
const AWK_SCRIPT = /^(?!.*(system|getline|while|for|ARG[CV]|ENVIRON|SYMTAB|print.*[>|]|\\[^nt".]|[@\0]))./s;
const JQ_FILTER = /^(?!.*((?<!\.)\benv\b|ENV|import|include|modulemeta|\0))/s;
/** `%n` assigns to a variable, which may be `PATH`. */
const PRINTF_FORMAT = /^([^%\0]|%[-\d.]*[sdfxq%])*$/;

const GREP = `-EFGPiwxvclLoqsnhHIarRz ${DIGITS} -eABCm= --regexp= --include= --exclude= --exclude-dir= --max-count=
  --color --recursive --line-number --ignore-case --count --files-with-matches --files-without-match --word-regexp
  --invert-match --fixed-strings --extended-regexp --only-matching --quiet --no-filename --with-filename
  --context= --after-context= --before-context= --perl-regexp --no-messages --binary-files=`;

const GIT_DIFF = `-pswbzMRU ${DIGITS} -SG= --patch --no-patch --stat --shortstat --numstat --summary --name-only
  --name-status --raw --check --cached --staged --merge-base --unified --word-diff --color --no-color --color-words
  --ignore-all-space --ignore-space-change --find-renames --no-renames --diff-filter= --exit-code --quiet --relative
  --no-ext-diff --no-textconv`;
const GIT_LOG = `${GIT_DIFF} -i -n= --oneline --graph --decorate --no-decorate --all --branches --tags --remotes
  --reverse --follow --merges --no-merges --first-parent --left-right --abbrev-commit --pretty --format --date=
  --max-count= --skip= --since= --until= --after= --before= --author= --grep= --count`;
const GIT_REFS = "--contains --merged --no-merged --points-at= --sort= --format= --color --no-color";

const VERSIONED = String.raw`node|npm|bun|deno|python3?|pip3?|uv|ruby|perl|php|javac?|gcc|g\+\+|clang|c?make|git|docker|rg|jq`;

const FORMS: readonly Form[] = [
  { command: "echo|true|false", text: Infinity },
  { command: "printf", options: "", accepts: first(PRINTF_FORMAT), text: Infinity },
  { command: "basename|dirname|tr", options: "-acdsC", text: Infinity },
  { command: "which|type|command -v", options: "-a", accepts: each(/^[\w.+-]+$/), text: Infinity },
  { command: "pwd|whoami|uname|nproc", options: "-LPamrs", accepts: none },
  { command: "date", options: "-uIR", accepts: each(/^\+/), text: Infinity },
  { command: "sleep", accepts: each(/^[\d.]+[sm]?$/), text: Infinity },
  // Not yarn, pnpm, cargo, rustc, go, mvn, gradle or dotnet: a project's files can choose the code that those run.
  {
    command: `(${VERSIONED}) --version|(node|npm|bun|ruby|perl|php) -v|(python|pip)3? -V|javac? -version`,
    accepts: none,
  },
  { command: "cd", options: "" },
  { command: String.raw`test|\[`, options: "-defrswxL", accepts: each(/^[^[\0]*$/) },

  {
    command: "ls",
    options: "-1aAdFGghilnopRrSstuX --sort= --time-style= --all --almost-all --color --group-directories-first",
  },
  // In a group such as `-Io`, each letter takes a word of its own.
  {
    command: "tree",
    wholeWords: true,
    options: "-a -d -f -F -h -i -C -s -L= -I= -P= --dirsfirst --gitignore --noreport --prune",
  },
  { command: "du", options: "-achkmsx -d= --max-depth= --exclude= --apparent-size" },
  { command: "df", options: "-hkT" },
  { command: "stat", options: "-L -c= --format=" },
  { command: "file", options: "-bi --brief --mime --mime-type" },
  { command: "realpath|readlink", options: "-efm" },
  {
    command: "find",
    wholeWords: true,
    options: `-name= -iname= -path= -ipath= -wholename= -regex= -iregex= -type= -maxdepth= -mindepth= -size= -mtime=
      -mmin= -perm= -printf= -newer -empty -executable -not -a -and -o -or -prune -print -print0 -ls -quit`,
  },
  { command: "fd", options: "-HIaFgisu -edtE= --hidden --no-ignore --extension= --type= --max-depth=", text: 1 },

  { command: "cat", options: "-AbEensTtv --number" },
  { command: "head|tail", options: `-qv ${DIGITS} -nc= --lines= --bytes=` },
  { command: "wc", options: "-clLmw --lines --words --bytes --chars" },
  { command: "nl", options: "-bnsvw=" },
  { command: "tac|rev|md5sum|sha1sum|sha256sum|sha512sum|cksum", options: "" },
  { command: "shasum", options: "-a=" },
  { command: "od", options: "-bcx -AjNt=" },
  { command: "hexdump", options: "-Cc -ns=" },
  // A second operand is the file that these write.
  { command: "xxd", options: "-clsg=", accepts: atMost(1) },
  { command: "uniq", options: "-cdiu -fs= --count", accepts: atMost(1) },
  { command: "sort", options: "-bdfghnrsuV -kt= --numeric-sort --reverse --unique" },
  { command: "cut", options: "-s -bcdf= --delimiter= --fields= --complement" },
  { command: "paste", options: "-s -d=" },
  { command: "column", options: "-t -s=" },
  { command: "cmp|comm", options: "-123ls" },
  { command: "diff", options: "-abBciNqrsuwy -Ux= --brief --recursive --unified --color --exclude=" },
  { command: "sed(( -[nEr]+)* -[nEr]*e)?", options: "-nEr --quiet", accepts: first(SED_SCRIPT), text: 1 },
  { command: "awk", options: "-F=", accepts: ([script = ""]) => AWK_SCRIPT.test(script), text: 1 },
  { command: "jq", options: "-cejrsCMS --raw-output --compact-output --sort-keys", accepts: first(JQ_FILTER), text: 1 },

  { command: "grep|egrep|fgrep", options: GREP, text: 1, textUnless: "-e --regexp" },
  {
    command: "rg",
    options: `-FPiSsUwxvcloqnNHIau.L -eABCmMgtTd= --regexp= --glob= --iglob= --type= --type-not= --context= --max-count=
      --max-depth= --max-columns= --color= --sort= --files --hidden --no-ignore --line-number --no-line-number --heading
      --no-heading --ignore-case --smart-case --fixed-strings --word-regexp --invert-match --only-matching --multiline
      --count --count-matches --files-with-matches --files-without-match --no-filename --column --json --stats`,
    text: 1,
    textUnless: "-e --regexp --files",
  },

  { command: "git status", options: "-sbvzunoal --short --branch --porcelain --untracked-files --ignored" },
  { command: "git diff", options: GIT_DIFF },
  { command: "git (log|show|rev-list|reflog show)", options: GIT_LOG },
  { command: "git (reflog|stash list)", options: GIT_LOG, accepts: none },
  { command: "git stash show", options: GIT_DIFF, accepts: each(/^[^-]/) },
  { command: "git shortlog", options: "-sne --summary --numbered --all --no-merges --since=" },
  { command: "git blame", options: "-elsw -L= --porcelain --date=" },
  { command: "git grep", options: "-EFPiwvclLnhI -eABC= --line-number --count", text: 1, textUnless: "-e" },
  { command: "git ls-files", options: "-cdimosz --cached --modified --others --ignored --exclude-standard" },
  { command: "git (ls-tree|cat-file|check-ignore|merge-base)", options: "-dlprstv --name-only --is-ancestor" },
  { command: "git describe", options: "--tags --always --long --abbrev --dirty" },
  {
    command: "git rev-parse",
    options: "-q --abbrev-ref --short --verify --show-toplevel --show-prefix --git-dir --is-inside-work-tree",
  },
  // With an operand, these make a branch or a tag.
  { command: "git branch", options: `-arv --all --remotes --verbose --show-current ${GIT_REFS}`, accepts: none },
  { command: "git tag", options: `-n ${GIT_REFS}`, accepts: none },
  { command: "git (branch|tag) (--list|-l|--contains|--merged|--no-merged)", options: `-arv ${GIT_REFS}`, text: 1 },
  { command: "git (remote|worktree list)", options: "-v", accepts: none },
  { command: "git remote get-url", options: "--push", text: 1 },
  { command: String.raw`git config( --get)? (user\.(name|email)|remote\.\w+\.url)`, accepts: none },
  { command: "git clean (-[dxX]*n[dxX]*|--dry-run)", options: "-dxX" },
];

export const readingForm = matcher(FORMS);
