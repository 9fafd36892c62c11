/** How many items two sequences begin with alike, and how many of the rest they end with alike. */
export function sharedEnds(before: ArrayLike<string>, after: ArrayLike<string>): { head: number; tail: number } {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before[before.length - 1 - tail] === after[after.length - 1 - tail]) tail++;
  return { head, tail };
}
