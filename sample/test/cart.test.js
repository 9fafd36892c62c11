import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/cart.js";

test("an empty cart is free", () => {
  assert.equal(total([]), 0);
});

test("every unit is paid for", () => {
  const items = [
    { name: "tea", price: 450, quantity: 2 },
    { name: "cup", price: 900, quantity: 1 },
  ];
  assert.equal(total(items), 1800);
});
