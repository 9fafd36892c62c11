const FRAME_MS = 16;
const LOOPING_FRAME_MS = 500;
/** This many restless frames in a row are a loop, and no animation. */
const LOOP_FRAMES = 60;
const RESTLESS_REQUESTS = 8;

/** Turns requests to draw into frames, at a rate that leaves the extension host time for everything else. */
export class FramePacer {
  readonly #draw: () => boolean;
  readonly #onLoop: (error: Error) => void;
  #timer: NodeJS.Timeout | undefined;
  #earliest = 0;
  #drawing = false;
  #drawnAt = -Infinity;
  /** Since the last frame began: how often the extension asked, and whether it asked at once. */
  #requests = 0;
  #askedWhileDrawing = false;
  #askedAtOnce = false;
  #restlessFrames = 0;
  #disposed = false;

  /** `draw` says whether the frame differs from the one before. `onLoop` is called once at most. */
  constructor(draw: () => boolean, onLoop: (error: Error) => void) {
    this.#draw = draw;
    this.#onLoop = onLoop;
  }

  /** The extension asks for a frame. */
  request(): void {
    this.#requests++;
    this.#askedWhileDrawing ||= this.#drawing;
    this.#askedAtOnce ||= performance.now() - this.#drawnAt < FRAME_MS / 4;
    if (!this.#drawing) this.schedule();
  }

  /** Pier wants a frame, which is never held against the extension. */
  schedule(): void {
    if (this.#disposed) return;
    this.#timer ??= setTimeout(() => this.drawNow(), Math.max(0, this.#earliest - performance.now()));
  }

  /** For the answer to a key or a new size. */
  drawNow(): void {
    if (this.#disposed || this.#drawing) return;
    clearTimeout(this.#timer);
    const [flooded, eager] = [this.#requests >= RESTLESS_REQUESTS, this.#askedAtOnce];
    this.#timer = undefined;
    this.#requests = 0;
    this.#askedWhileDrawing = this.#askedAtOnce = false;
    const start = performance.now();
    this.#drawing = true;
    let changed: boolean;
    try {
      changed = this.#draw();
    } finally {
      this.#drawing = false;
    }
    this.#drawnAt = performance.now();
    this.#judge(flooded || (eager && !changed), this.#drawnAt - start);
  }

  dispose(): void {
    this.#disposed = true;
    clearTimeout(this.#timer);
  }

  #judge(restless: boolean, cost: number): void {
    if (this.#restlessFrames < LOOP_FRAMES) {
      this.#restlessFrames = restless || this.#askedWhileDrawing ? this.#restlessFrames + 1 : 0;
      if (this.#restlessFrames === LOOP_FRAMES) {
        this.#onLoop(new Error("It asks to be drawn in a loop, so it is now drawn twice a second."));
      }
    }
    const pause = this.#restlessFrames === LOOP_FRAMES ? LOOPING_FRAME_MS : FRAME_MS;
    // A slow component gets a quarter of the time at most.
    this.#earliest = this.#drawnAt + Math.max(pause, cost * 3);
    if (this.#askedWhileDrawing) this.schedule();
  }
}
