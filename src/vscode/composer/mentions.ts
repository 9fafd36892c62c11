/** From the mentions in a text to what they attach. Finding them reads no content, so it can follow the typing. */
import { open, readdir, readFile } from "node:fs/promises";
import { relative } from "node:path";
import { locator } from "../../approvals/locations.ts";
import { errorMessage } from "../../base/errors.ts";
import { isInside } from "../../base/paths.ts";
import { fitImage, scalingNote } from "../../images/fit-image.ts";
import { imageLimits, refuseHugeImage } from "../../images/limits.ts";
import { imageMimeType, SIGNATURE_BYTES } from "../../images/mime-type.ts";
import type { AttachmentChip } from "../../protocol/composer.ts";
import { showing } from "../../session/tools/sightings.ts";
import { tidyPath } from "../../tools/search/ripgrep.ts";
import { countLines, DEFAULT_MAX_BYTES } from "../../tools/truncate.ts";
import { type Attachment, attachment, renewable } from "../chat/attachment.ts";
import { findIn, type FoundFile } from "../workbench/find-file.ts";
import { findMentions, formatLines, formatMention, type Lines, type Mention } from "./mention-syntax.ts";

export const MAX_MENTIONS = 50;
/** A pasted log may be full of words that only look like paths. */
const MAX_MISSING = 5;
const MAX_OPENED_BYTES = 5 * 1024 ** 2;

/** Something to mention that is not a file. */
export interface Source {
  label: string;
  icon: string;
  read(cwd: string): string | Promise<string>;
  /** It may be gone when the message is sent again, so it comes back to the draft as it was read. */
  isFleeting?: boolean;
}

export type Sources = ReadonlyMap<string, Source>;

export interface Surroundings {
  agentDir: string;
  otherFolders: (cwd: string) => string[];
  sources: Sources;
  /** With unsaved changes, or `undefined` if the file is not text. */
  readText: (file: string) => Promise<string | undefined>;
}

export interface Mentioned extends Omit<AttachmentChip, "state"> {
  /** Why the user is asked before it is read, as a sentence. */
  risk?: string;
  /** Absent if there is no such file. `tell` is told what the model will not get. */
  read?: (tell: (shortfall: string) => void) => Promise<Attachment[]>;
}

/** Stops at one more than the limit. */
export async function resolveMentions(cwd: string, text: string, around: Surroundings): Promise<Mentioned[]> {
  const workspace = [cwd, ...around.otherFolders(cwd)];
  const found = new Map<string, Mentioned>();
  const missing = new Map<string, Mentioned>();
  for (const mention of findMentions(text)) {
    if (found.size > MAX_MENTIONS) break;
    const source = around.sources.get(mention.path);
    const file = source ? undefined : await findIn(workspace, mention.path);
    const item = source
      ? ofSource(cwd, mention, source)
      : file && (await ofFile(cwd, workspace, mention, file, around));
    if (item) found.set(item.id, item);
    else if (missing.size < MAX_MISSING && isMeantAsPath(mention)) missing.set(mention.path, ofMissing(mention));
  }
  return [...found.values(), ...missing.values()];
}

/** `@ann`, `@Override` and `@app.get("/")` are not. */
function isMeantAsPath({ path, lines }: Mention): boolean {
  return !/[(){}<>"'`=@]/.test(path) && (lines !== undefined || /[/\\ ]|\.\w+$/.test(path));
}

function ofMissing({ path }: Mention): Mentioned {
  const id = formatMention({ path });
  const description = `Nothing is attached for ${id}: there is no such file or folder.`;
  return { id, label: path, icon: "file", warning: "not found", description };
}

function ofSource(cwd: string, { path }: Mention, source: Source): Mentioned {
  const { label, icon, isFleeting } = source;
  const read = async (): Promise<Attachment[]> => {
    const block = attachment(label, await source.read(cwd));
    return [isFleeting ? block : renewable(block)];
  };
  return { id: `@${path}`, label, icon, description: "Goes with your message", read };
}

async function ofFile(
  cwd: string,
  workspace: string[],
  { lines }: Mention,
  found: FoundFile,
  { agentDir, readText }: Surroundings,
): Promise<Mentioned> {
  const { file, isFolder, size } = found;
  const path = tidyPath(isInside(cwd, file) ? relative(cwd, file) || "." : file);
  const label = isFolder ? path.replace(/\/?$/, "/") : path + (lines ? formatLines(lines) : "");
  const isImage = !isFolder && (await isImageFile(file));
  const location = locator({ workspace, agentDir })(file);
  const name = location.path === file ? label : `${label}, which leads to ${location.path},`;
  const [warning, risk] = location.secret
    ? ["secret", `${name} may hold keys or passwords.`]
    : location.relative === undefined
      ? ["outside", `${name} is outside the workspace.`]
      : [isFolder || isImage ? undefined : sizeWarning(size, lines)];

  const read = async (tell: (shortfall: string) => void): Promise<Attachment[]> => {
    if (isFolder) return [attachment(label, await listFolder(file), { path })];
    if (isImage) return await readImage(found, path);
    const text = size > MAX_OPENED_BYTES ? undefined : await readText(file);
    if (text !== undefined)
      return [showing(attachment(label, linesIn(text, lines, path), { path, line: lines?.first }), file, text)];
    const reason = size > MAX_OPENED_BYTES ? "is larger than 5 MB" : "could not be read as text";
    tell(`${path} ${reason}, so only its name is attached.`);
    return [attachment(path, `This file ${reason}, and is not attached. Try the read tool.`, { path })];
  };
  return {
    id: `file:${label}`,
    label,
    warning,
    risk,
    icon: isFolder ? "folder" : isImage ? "file-media" : "file",
    description: risk ? `${risk} Pier asks before it is sent.` : `${label} goes with your message`,
    read: async (tell) => (await read(tell)).map(renewable),
  };
}

function sizeWarning(size: number, lines: Lines | undefined): string | undefined {
  if (size > MAX_OPENED_BYTES) return "name only";
  return size > DEFAULT_MAX_BYTES && !lines ? "start only" : undefined;
}

async function listFolder(folder: string): Promise<string> {
  const entries = await readdir(folder, { withFileTypes: true });
  return entries.map((entry) => entry.name + (entry.isDirectory() ? "/" : "")).join("\n");
}

function linesIn(text: string, lines: Lines | undefined, path: string): string {
  if (!lines) return text;
  const all = text.split(/(?<=\n)/, lines.last);
  if (lines.first > all.length)
    throw new Error(`There is no line ${lines.first}: ${path} ends at line ${countLines(text)}.`);
  return all.slice(lines.first - 1).join("");
}

async function isImageFile(file: string): Promise<boolean> {
  const handle = await open(file).catch(() => undefined);
  try {
    const head = await handle?.read(Buffer.alloc(SIGNATURE_BYTES)).catch(() => undefined);
    return head !== undefined && imageMimeType(head.buffer) !== undefined;
  } finally {
    await handle?.close();
  }
}

async function readImage({ file, size }: FoundFile, path: string): Promise<Attachment[]> {
  try {
    refuseHugeImage(size);
    const image = await fitImage(await readFile(file), imageLimits(undefined));
    const note = attachment(path, scalingNote(image) ?? "This image is attached.", { path });
    return [note, { type: "image", mimeType: image.mimeType, data: image.data }];
  } catch (cause) {
    throw new Error(`${path} cannot be attached. ${errorMessage(cause)}`, { cause });
  }
}
