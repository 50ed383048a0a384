import { createCache } from "./cache.mjs";

export function createProfiles(database) {
  const cache = createCache({
    ttlMs: 5 * 60_000,
    maxEntries: 10_000,
    load(id) {
      if (!Number.isInteger(id)) throw new TypeError(`not a user id: ${id}`);
      return database.findUser(id);
    },
  });

  return {
    /** Null if the profile cannot be had. The page then shows a placeholder. */
    find: (id) => cache.get(id).catch(() => null),

    async save(id, profile) {
      await database.saveUser(id, profile);
      cache.invalidate(id);
    },
  };
}
