export function createCache({ load, ttlMs, maxEntries, now = Date.now }) {
  const entries = new Map();

  return {
    async get(key) {
      const asked = now();
      const entry = entries.get(key);
      if (entry?.value && asked < entry.expiresAt) return entry.value;

      const value = await load(key);
      entries.set(key, { value, expiresAt: asked + ttlMs });
      if (entries.size > maxEntries) entries.delete(entries.keys().next().value);
      return value;
    },

    invalidate(key) {
      entries.delete(key);
    },
  };
}
