/** A component says where its cursor is, but not which row is selected. That is told from how lists are drawn. */
// oxlint-disable-next-line no-control-regex -- styles begin with an escape
const POINTER = /^(?:\x1b\[[\d;]*m|[\s│┃|])*[→›❯>▶►▸➜]/u;

const nonSpaceLength = (line = ""): number => line.replaceAll(" ", "").length;

/**
 * The row that a new frame has selected: the one that has gained a pointer or, after a key, the most marks and styling.
 * Without a key that could be a clock or an animation.
 */
export function newlySelected(
  before: readonly string[],
  after: readonly string[],
  afterKey: boolean,
): number | undefined {
  const pointed = after.findIndex((line, row) => POINTER.test(line) && !POINTER.test(before[row] ?? ""));
  if (pointed >= 0) return pointed;
  if (!afterKey || before.length !== after.length) return undefined;
  const gains = after.map((line, row) => nonSpaceLength(line) - nonSpaceLength(before[row]));
  // A selection that moves takes from one row what it gives to another, which a counter or a description does not.
  const moved = gains.findIndex((gain) => gain > 0 && gains.includes(-gain));
  if (moved >= 0) return moved;
  const most = Math.max(...gains);
  return most > 0 ? gains.indexOf(most) : undefined;
}
