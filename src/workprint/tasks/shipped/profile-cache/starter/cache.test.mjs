import assert from "node:assert/strict";
import test from "node:test";

import { createCache } from "./cache.mjs";

function counting() {
  const state = { loads: 0, time: 0 };
  const load = async (key) => `${key}#${++state.loads}`;
  return { state, cache: createCache({ load, ttlMs: 1000, maxEntries: 2, now: () => state.time }) };
}

test("a value is used until it expires", async () => {
  const { state, cache } = counting();
  assert.equal(await cache.get("a"), "a#1");
  state.time = 999;
  assert.equal(await cache.get("a"), "a#1");
  state.time = 1000;
  assert.equal(await cache.get("a"), "a#2");
});

test("an invalidated value is loaded again", async () => {
  const { cache } = counting();
  await cache.get("a");
  cache.invalidate("a");
  assert.equal(await cache.get("a"), "a#2");
});

test("requests at the same moment share a load", async () => {
  const { cache } = counting();
  assert.deepEqual(await Promise.all([cache.get("a"), cache.get("a")]), ["a#1", "a#1"]);
});
