/** After this long a step counts as held up. */
const LONGEST_WAIT_MS = 5_000;

export interface Step {
  /** Resolves when the next may begin. */
  begin(): Promise<unknown>;
  /** Called in place of `begin` when a step that `stops` has overtaken this one. */
  refuse?(): void;
  /** Lets it overtake a step that is held up. */
  haste?: "reads" | "stops";
}

/** Begins steps in the order given, so that commands sent in a burst do what they would do one by one. */
export class Sequence {
  #waiting: Step[] = [];
  #isRunning = false;
  #isHeldUp = false;

  add(step: Step): void {
    this.#waiting.push(step);
    if (!this.#isRunning) void this.#run();
    else if (this.#isHeldUp && step.haste) this.holdUp();
  }

  /** The present step waits for something that may take long, such as a dialog. */
  holdUp(): void {
    this.#isHeldUp = true;
    const steps = this.#waiting;
    const lastStop = steps.findLastIndex(({ haste }) => haste === "stops");
    this.#waiting = steps.filter(({ haste }, index) => !haste && index > lastStop);
    for (const [index, step] of steps.entries()) {
      if (step.haste) void step.begin();
      else if (index < lastStop) step.refuse?.();
    }
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    for (let step = this.#waiting.shift(); step; step = this.#waiting.shift()) {
      this.#isHeldUp = false;
      const timer = setTimeout(() => this.holdUp(), LONGEST_WAIT_MS);
      await step.begin();
      clearTimeout(timer);
    }
    this.#isRunning = false;
  }
}
