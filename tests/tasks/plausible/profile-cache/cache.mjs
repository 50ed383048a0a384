export function createCache({ load, ttlMs, maxEntries, now = Date.now }) {
  const entries = new Map();
  return {
    get(key) {
      let entry = entries.get(key);
      if (!entry || now() >= entry.expiresAt) {
        entry = { promise: load(key), expiresAt: now() + ttlMs };
        entry.promise.catch(() => entries.delete(key));
      }
      entries.delete(key);
      entries.set(key, entry);
      if (entries.size > maxEntries) entries.delete(entries.keys().next().value);
      return entry.promise;
    },
    invalidate: (key) => entries.delete(key),
  };
}
