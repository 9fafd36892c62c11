/** How often each side of a comparison runs. */
export const ROUNDS = Number(process.env.PIER_BENCH_ROUNDS ?? 7);

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

/** Runs the two sides in turn, changing who goes first, so that a drift of the machine's speed falls on both. */
export async function sideBySide<T>(
  ours: () => Promise<T>,
  theirs: () => Promise<T>,
  rounds = ROUNDS,
): Promise<[T[], T[]]> {
  const results: [T[], T[]] = [[], []];
  for (let round = 0; round < rounds; round++) {
    for (const side of round % 2 === 0 ? [0, 1] : [1, 0]) results[side]!.push(await [ours, theirs][side]!());
  }
  return results;
}

const format = (value: number, unit: string) =>
  `${value.toLocaleString("en", { maximumFractionDigits: value < 10 ? 2 : value < 100 ? 1 : 0 })} ${unit}`.trim();

function print(work: string, figures: string, value: number, limit: number | undefined, unit: string): void {
  const verdict = limit === undefined ? "" : `${value <= limit ? "within" : "OVER"} ${format(limit, unit)}`;
  console.log(`${work.padEnd(62)}${figures.padEnd(26)}${format(value, unit).padEnd(14)}${verdict}`);
}

/** Prints the ratio of two medians. */
export function reportRatio(work: string, ours: number[], theirs: number[], unit: string, limit?: number): void {
  const [one, other] = [median(ours), median(theirs)];
  print(work, `${format(one, unit)} / ${format(other, unit)}`, one / other, limit, "×");
}

export function reportValue(work: string, value: number, unit: string, limit?: number): void {
  print(work, "", value, limit, unit);
}

export async function timed(work: () => unknown): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}
