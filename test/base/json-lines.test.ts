import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { readJsonLines } from "../../src/base/json-lines.ts";

async function read(bytes: Buffer, chunkSize: number) {
  const chunks = Array.from({ length: Math.ceil(bytes.length / chunkSize) }, (_, index) =>
    bytes.subarray(index * chunkSize, (index + 1) * chunkSize),
  );
  const lines = [];
  for await (const line of readJsonLines(Readable.from(chunks), 20)) lines.push("value" in line ? line.value : line);
  return lines;
}

const flaw = (text: string) => ({ flaw: expect.stringContaining(text) });

test.each([
  ["CRLF and blank lines", "1\r\n\r\n \n2\r\n", [1, 2]],
  ["a byte order mark", '\ufeff"a"\n', ["a"]],
  ["Unicode's own line ends", '"a\u2028b\u2029"\n', ["a\u2028b\u2029"]],
  ["characters of several bytes", '"é⚓🌊"\n', ["é⚓🌊"]],
  ["no last line feed", "1\n2", [1, 2]],
  ["a line that is not JSON", "{\n1\n", [flaw("JSON"), 1]],
  ["bytes that are not UTF-8", Buffer.from('"\xff"\n1\n', "latin1"), [flaw("utf-8"), 1]],
  ["lines over the limit", `${"1".repeat(50)}\n2\n${"3".repeat(50)}`, [flaw("limit of 20"), 2, flaw("limit of 20")]],
])("%s, however the input is cut", async (_name, input, lines) => {
  for (const size of [1, 2, 7, 1000]) expect(await read(Buffer.from(input), size)).toEqual(lines);
});
