/** The project in the pictures. */
import type { Files } from "../support/project.ts";

export const SHOP: Files = {
  "package.json": JSON.stringify({ type: "module", scripts: { test: "node --test", export: "node export.js" } }),
  "AGENTS.md": "- Keep prices in cents, as integers, and round only once, at the end.\n".repeat(40),
  "src/cart.js": `/** What a cart costs, in cents. */
export function total(items, discount = 0) {
  let sum = 0;
  for (const item of items) {
    sum += item.price;
  }
  return Math.round(sum * (1 - discount));
}

/** The cart without one product. */
export function remove(items, id) {
  console.log("removing", id);
  return items.filter((it) => it.id !== id);
}
`,
  "test/cart.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/cart.js";

test("every unit is paid for", () => assert.equal(total([{ price: 250, quantity: 3 }]), 750));
`,
  "export.js": `import { writeFileSync } from "node:fs";
import { homedir } from "node:os";

const products = [{ name: "Mug", price: 250 }];
writeFileSync(\`\${homedir()}/prices.json\`, JSON.stringify(products));
`,
};

export const CSV_TEST = `import assert from "node:assert/strict";
import { test } from "node:test";
import { toCsv } from "../src/csv.js";

test("a comma in a name is quoted", () => assert.equal(toCsv([{ name: "Mug, blue" }]), '"Mug, blue"'));
`;

export const CSV = `const cell = (value) => \`"\${String(value).replaceAll('"', '""')}"\`;

export const toCsv = (rows) => rows.map((row) => Object.values(row).map(cell).join()).join("\\n");
`;
