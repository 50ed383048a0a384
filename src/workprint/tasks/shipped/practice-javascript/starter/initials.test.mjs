import assert from "node:assert/strict";
import test from "node:test";

import { initials } from "./initials.mjs";

test("three words", () => {
  assert.equal(initials("Ada King Lovelace"), "AKL");
});
