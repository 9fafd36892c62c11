import { type Component, Input, Text } from "@earendil-works/pi-tui";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { FrameTui, type FrameTuiOptions, type Picture } from "../../src/terminal/frame-tui.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const drawing = (render: Component["render"]): Component => ({ render, invalidate: () => undefined });

function open(create: (tui: FrameTui) => Component, options: Partial<FrameTuiOptions> = {}) {
  const frames: Picture[] = [];
  const complaints: string[] = [];
  const tui = new FrameTui({
    maxLines: 50,
    attempt: (run) => run(),
    onFrame: (frame) => frames.push(frame),
    onExcess: ({ message }) => complaints.push(message),
    ...options,
  });
  onTestFinished(() => tui.dispose());
  const component = create(tui);
  tui.addChild(component);
  tui.setFocus(component);
  tui.watch(20, 5);
  return { tui, frames, complaints, lines: () => frames.at(-1)?.lines };
}

test("a frame has the cursor's place, counted in cells", () => {
  const { tui, frames } = open(() => new Input({ prompt: "> " }));
  tui.input("日本");
  tui.renderNow();
  expect(frames.at(-1)?.cursor).toEqual({ row: 0, column: 6 });
});

test("a page that starts afresh gets the frame again, and an unchanged one is not sent twice", () => {
  const { tui, frames } = open(() => new Text("same", 0, 0));
  tui.renderNow();
  expect(frames).toHaveLength(1);
  tui.watch(20, 5);
  expect(frames).toHaveLength(2);
});

test("lines keep colours and links alone, and are cut to the width", () => {
  const { frames } = open(() => drawing(() => ["\x1b[2J\x1b]52;c;aGk=\x07\x1b[31mred\r", "x".repeat(30)]));
  expect(frames).toEqual([{ lines: ["\x1b[31mred", "x".repeat(20)], clipped: true }]);
});

test("too many lines are cut, in an overlay too", () => {
  const flood = drawing(() => Array.from({ length: 10_000 }, String));
  const inline = open(() => flood);
  expect(inline.lines()).toHaveLength(51);
  expect(inline.complaints).toEqual(["It drew 10,000 lines, and only the first 50 are shown."]);

  const stacked = open(() => new Text(""));
  stacked.tui.showOverlay(flood);
  stacked.tui.renderNow();
  expect(stacked.lines()).toHaveLength(5);
  expect(stacked.complaints).toHaveLength(1);
});

test("overlays go to their host, which is drawn when their owner asks", () => {
  const host = open(() => new Text(""));
  const { tui } = open(() => new Text("widget"), { overlayHost: () => host.tui });
  const text = new Text("first", 0, 0);
  tui.showOverlay(text);
  vi.advanceTimersByTime(100);
  text.setText("second");
  tui.requestRender();
  vi.advanceTimersByTime(100);
  expect(host.lines()?.join()).toContain("second");
  tui.hideOverlay();
  expect(host.tui.overlays.size).toBe(0);
});

describe("asking to be drawn", () => {
  const loops: Record<string, (tui: FrameTui) => Component> = {
    "while drawing": (tui) => drawing(() => (tui.requestRender(), [String(Date.now())])),
    "right after drawing": (tui) => drawing(() => (setTimeout(() => tui.requestRender()), ["still"])),
    "every millisecond": (tui) => (setInterval(() => tui.requestRender(), 1), drawing(() => [String(Date.now())])),
  };

  test.each(Object.entries(loops))("%s is reported once, and slowed down", (_name, create) => {
    const { tui, complaints } = open(create);
    vi.advanceTimersByTime(3000);
    const render = vi.spyOn(tui.children[0] as Component, "render");
    vi.advanceTimersByTime(2000);
    expect(complaints).toEqual([expect.stringContaining("in a loop")]);
    expect(render).toHaveBeenCalledTimes(4);
  });

  test("for each frame of an animation is fine", () => {
    const { frames, complaints } = open(
      (tui) => (setInterval(() => tui.requestRender(), 20), drawing(() => [String(Date.now())])),
    );
    vi.advanceTimersByTime(4000);
    expect(complaints).toEqual([]);
    expect(frames.length).toBeGreaterThan(190);
  });
});
