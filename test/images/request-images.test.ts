import type { Api, Message, Model } from "@earendil-works/pi-ai";
import { expect, test } from "vitest";
import type { Settings } from "../../src/api/index.ts";
import { RequestImages } from "../../src/images/request-images.ts";
import { runPier } from "../support/command-line.ts";
import type { ModelRequest } from "../support/model-server.ts";
import { useProject } from "../support/project.ts";
import { decoded, GIF, noise, picture } from "./pictures.ts";

const DOT = picture("png", 1, 1);
const WIDE = picture("png", 3000, 3);

const seeing = (inputLimits?: Model<Api>["inputLimits"]) => ({ input: ["text", "image"], inputLimits }) as Model<Api>;

/** A user's message with each group of images, and a reply after it. */
const chatOf = (...groups: Buffer[][]) =>
  groups.flatMap((group) => [
    {
      role: "user",
      content: group.map((bytes) => ({ type: "image", mimeType: "image/png", data: bytes.toString("base64") })),
    },
    { role: "assistant", content: [] },
  ]) as Message[];

/** Each image's width, or a dash for one that was left out. */
async function widths(messages: Message[], model: Model<Api>, settings: Settings = {}): Promise<string> {
  const prepared = await new RequestImages().prepare(messages, model, settings);
  return prepared
    .flatMap((message) => (message.role === "user" && Array.isArray(message.content) ? message.content : []))
    .flatMap((part) => (part.type === "image" ? decoded(part.data).width : /left out/.test(part.text) ? "-" : []))
    .join(" ");
}

const times = <T>(count: number, value: T) => Array<T>(count).fill(value);
const UNSCALED = { images: { autoResize: false } };
const heavy = picture("png", 16, 16, noise(256));

test.each<[string, Buffer[][], Model<Api>["inputLimits"], Settings, string]>([
  ["the usual size", [[WIDE]], undefined, {}, "2000"],
  ["the model's size", [[WIDE]], { images: { resize: { maxWidth: 500 } } }, {}, "500"],
  ["scaling switched off", [[WIDE, picture("png", 9000, 1)]], undefined, UNSCALED, "3000 8000"],
  ["the smaller size for many", [times(21, WIDE)], undefined, UNSCALED, times(21, 2000).join(" ")],
  ["the count in a message", [times(3, DOT), [DOT]], { images: { maxPerMessage: 2 } }, {}, "1 1 - 1"],
  ["the count in a request", times(5, [DOT]), { images: { maxPerRequest: 4 } }, {}, "- - - 1 1"],
  ["the same cut in the next request", times(7, [DOT]), { images: { maxPerRequest: 4 } }, {}, "- - - 1 1 1 1"],
  ["images not yet seen", [[DOT], times(5, DOT)], { images: { maxPerRequest: 4 } }, {}, "- - 1 1 1 1"],
  ["the bytes of a request", times(3, [heavy]), { maxRequestBytes: heavy.length * 4.5 }, {}, "- - 16"],
])("a request keeps to %s", async (_, groups, limits, settings, expected) => {
  expect(await widths(chatOf(...groups), seeing(limits), settings)).toBe(expected);
});

test("an image is decoded once, and again only for other limits", async () => {
  const images = new RequestImages();
  // A tick comes after every promise that can settle at once, and before any message from the other thread.
  const decodes = (model: Model<Api>) => {
    const preparing = images.prepare(chatOf([WIDE, Buffer.from("bad")]), model, {});
    const waited = Promise.race([preparing.then(() => false), new Promise((done) => process.nextTick(done, true))]);
    return preparing.then(() => waited);
  };
  expect(await decodes(seeing())).toBe(true);
  expect(await decodes(seeing())).toBe(false);
  expect(await decodes(seeing({ images: { resize: { maxWidth: 9 } } }))).toBe(true);
});

test("Stop does not mark an image as bad", async () => {
  const images = new RequestImages();
  await images.prepare(chatOf([DOT]), seeing(), {}, AbortSignal.abort());
  expect(await images.prepare(chatOf([DOT]), seeing(), {})).toEqual(chatOf([DOT]));
});

const TOOL = `import { readFileSync } from "node:fs";
import { resizeImage } from "@earendil-works/pi-coding-agent";
export default (pi) => pi.registerTool({
  name: "shot", label: "shot", description: "Screenshots", parameters: { type: "object", properties: {} },
  execute: async () => ({ details: {}, content: [
    { type: "text", text: "Thumbnail of " + (await resizeImage(readFileSync("wide"), "image/png", { maxWidth: 30 })).width },
    ...["half", "jpeg", "gif", "wide"].map((name) => ({ type: "image", mimeType: "image/png", data: readFileSync(name, "base64") })),
  ] }),
});`;

test("bad images of an attachment and a tool become notes, and a restart sends the same bytes", async () => {
  const half = heavy.subarray(0, 500);
  const project = await useProject({
    files: { "half.png": half, half, jpeg: picture("jpeg", 2, 2), gif: GIF, wide: WIDE },
    agentFiles: { "extensions/shot.ts": TOOL },
    replies: [[["shot", {}]], "Seen.", "Still here."],
  });
  const models = JSON.parse(project.read("../agent/models.json")!);
  models.providers.scripted.models[0].input = ["text", "image"];
  project.write({ "../agent/models.json": JSON.stringify(models) });

  const first = await runPier(project, ["--auto-approve", "-p", "@half.png", "Look"]);
  expect(first).toEqual({ code: 0, stdout: "Seen.\n", stderr: "" });
  expect(await runPier(project, ["-c", "-p", "Go on"])).toMatchObject({ code: 0, stdout: "Still here.\n" });

  const [, before, after] = project.model.requests as [ModelRequest, ModelRequest, ModelRequest];
  const sent = JSON.stringify(before.body.messages);
  const images = [...sent.matchAll(/data:(image\/\w+);base64,([^"]*)/g)];
  expect(images.map(([, type, data]) => [type, decoded(data!).width])).toEqual([
    ["image/jpeg", 2],
    ["image/png", 1],
    ["image/png", 2000],
  ]);
  expect(sent.match(/left out\. The image is damaged/g)).toHaveLength(2);
  expect(sent).toMatch(/Thumbnail of 30.*scaled from 3000x3 to 2000x2/);
  expect(JSON.stringify(after.body.messages.slice(0, before.body.messages.length))).toBe(sent);
  expect(project.read(project.chatFiles()[0]!)).toContain(WIDE.toString("base64"));
});
