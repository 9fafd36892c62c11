/** The items of `these` that `those` lack, told apart by one field. Of equal items, the later ones are the extra ones. */
export function surplus<Item>(these: readonly Item[], those: readonly Item[], key: keyof Item): Item[] {
  const counts = new Map<unknown, number>();
  for (const item of those) counts.set(item[key], (counts.get(item[key]) ?? 0) + 1);
  return these.filter((item) => {
    const left = counts.get(item[key]) ?? 0;
    counts.set(item[key], left - 1);
    return left <= 0;
  });
}
