import { isUtf8 } from "node:buffer";
import * as vscode from "vscode";
import { type Codec, unicode } from "../../tools/disk-files.ts";
import { detectEncoding } from "../../tools/encoding.ts";

/** Reads and writes a file in the encoding that the editor has for it. */
export const editorCodec: Codec = {
  async decode(path, bytes) {
    const encoding = legacyEncoding(path, bytes);
    return await (encoding ? vscode.workspace.decode(bytes, { encoding }) : unicode.decode(path, bytes));
  },

  async encode(path, text, original) {
    const encoding = legacyEncoding(path, original);
    if (!encoding) return await unicode.encode(path, text, original);
    const toBytes = (text: string): Thenable<Uint8Array> => vscode.workspace.encode(text, { encoding });
    const toText = (bytes: Uint8Array): Thenable<string> => vscode.workspace.decode(bytes, { encoding });
    if (original && !original.equals(await toBytes(await toText(original))))
      throw new Error(`${path} is not valid ${encoding}, so saving it would damage it. It was not changed.`);
    const bytes = await toBytes(text);
    if ((await toText(bytes)) !== text)
      throw new Error(`${path} is in ${encoding}, which lacks a character of the new text. It was not changed.`);
    return bytes;
  },
};

/** `undefined` for Unicode, which a byte order mark settles whatever the settings say. */
function legacyEncoding(path: string, bytes: Uint8Array | undefined): string | undefined {
  if (bytes && detectEncoding(path, bytes).hasMark) return undefined;
  const uri = vscode.Uri.file(path);
  const open = vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
  // A document that was opened before the setting was made keeps its wrong guess.
  const chosen = open?.encoding === "utf8" && bytes && !isUtf8(bytes) ? undefined : open?.encoding;
  const encoding = chosen ?? vscode.workspace.getConfiguration("files", uri).get("encoding", "utf8");
  return encoding.startsWith("utf") ? undefined : encoding;
}
