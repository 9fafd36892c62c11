// The lint rule that holds imports to docs/architecture.md.
import { dirname, join, relative, resolve, sep } from "node:path";
import picomatch from "picomatch";

/** By parent, from the top down. A folder may import only those after it, and none may import the files beside it. */
const ORDER = new Map([
  [
    "src",
    `extension.ts vscode cli testing protocol replay compat session runtime approvals worktrees checkpoints resources
    history models sandbox tools terminal images api base`,
  ],
  [
    "src/vscode",
    `never-again selection-edit marks editor-actions ui inspector context packages replay extensions models worktrees
    history limits review sessions jobs trust approvals composer input transcript commands chat documents page workbench`,
  ],
  ["src/webview", "inspector context review transcript composer tools surfaces markdown controls page"],
]);

/** The parts of a chat that hold its logic. What they need of the editor, they are handed. */
const isEditorFree = picomatch(
  [
    "approvals/{chat-approvals,chosen-modes,dialog-queue}",
    "chat/{chat,cards,draft,notes,status}",
    "commands/commands",
    "composer/{attachments,mentions}",
    "input/{input,classify,message-editor}",
    "jobs/chat-jobs",
    "limits/{chat-limits,run-reports}",
    "marks/{marks,presses,wording}",
    "never-again/!(register)",
    "page/webview-link",
    "review/{chat-changes,changed-files,pending-changes,undos,undo-stack}",
    "selection-edit/selection-edits",
    "transcript/!(register)",
  ].map((files) => `src/vscode/${files}.ts`),
);

/** @param {string} path */
const inRepository = (path) => relative(join(import.meta.dirname, ".."), path).replaceAll(sep, "/");

/**
 * Why a file may not import another, if that is so.
 * @param {string} file
 * @param {string} imported
 */
function againstFile(file, imported) {
  const [from, to] = [file.split("/"), imported.split("/")];
  const depth = from.findIndex((step, index) => step !== to[index]);
  const parent = from.slice(0, depth).join("/");
  const [own, other] = [String(from[depth]), String(to[depth])];
  if (parent === "src" && own === "webview") return other === "protocol" ? undefined : "The page knows only protocol/.";
  if (parent === "src" && other === "webview") return "The page's code runs in the browser alone.";
  const order = ORDER.get(parent)?.split(/\s+/);
  if (!order) return undefined;
  const unlisted = [own, other].find((name) => !name.includes(".") && !order.includes(name));
  if (unlisted) return `Give ${parent}/${unlisted} its place in scripts/layers.mjs.`;
  return order.indexOf(other) < order.indexOf(own) ? `In ${parent}/, ${other} lies above ${own}.` : undefined;
}

/**
 * Why a file may not import a package, if that is so.
 * @param {string} file
 * @param {string} name
 * @param {boolean} isTypeOnly
 */
function againstPackage(file, name, isTypeOnly) {
  if (name === "vscode") {
    if (isEditorFree(file)) return isTypeOnly ? undefined : "This part is tested without an editor.";
    return /^src\/(?!vscode\/|extension\.ts)/.test(file) ? "Only src/vscode talks to the editor." : undefined;
  }
  // Templates are not bundled: they are copied, and load as the user's own files do.
  if (!name.startsWith("@earendil-works/pi-coding-agent") || file.startsWith("extensions/templates/")) return undefined;
  if (/^src\/(?!api\/)/.test(file)) return "Take pi's types from src/api.";
  return isTypeOnly ? undefined : "None of pi's code is bundled: use `import type`.";
}

const layers = {
  /** @param {{ filename: string, report(problem: { node: object, message: string }): void }} context */
  create(context) {
    const file = inRepository(context.filename);
    /** @param {{ source: { value?: unknown } | null, importKind?: string, exportKind?: string }} node */
    const check = ({ source, importKind, exportKind }) => {
      if (typeof source?.value !== "string") return;
      const message = source.value.startsWith(".")
        ? againstFile(file, inRepository(resolve(dirname(context.filename), source.value)))
        : againstPackage(file, source.value, (importKind ?? exportKind) === "type");
      if (message) context.report({ node: source, message });
    };
    const kinds = ["ImportDeclaration", "ImportExpression", "ExportNamedDeclaration", "ExportAllDeclaration"];
    return Object.fromEntries(kinds.map((kind) => [kind, check]));
  },
};

export default { meta: { name: "pier" }, rules: { layers } };
