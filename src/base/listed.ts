/** As in "a, b and c". */
export const listed = (items: Iterable<string>): string => new Intl.ListFormat("en-GB").format(items);
