export function createCache({ load, ttlMs, maxEntries, now = Date.now }) {
  // The least recently asked for comes first.
  const entries = new Map();
  const loading = new Map();

  function keep(key, entry) {
    entries.delete(key);
    entries.set(key, entry);
    if (entries.size > maxEntries) entries.delete(entries.keys().next().value);
  }

  function start(key) {
    // Only the key's current load may touch the cache. An invalidated one just answers those who waited for it.
    const settle = () => loading.get(key) === flight && loading.delete(key);
    const flight = Promise.resolve(load(key)).then(
      (value) => {
        if (settle()) keep(key, { value, expiresAt: now() + ttlMs });
        return value;
      },
      (error) => {
        settle();
        throw error;
      },
    );
    loading.set(key, flight);
    return flight;
  }

  return {
    async get(key) {
      const entry = entries.get(key);
      if (entry && now() < entry.expiresAt) {
        keep(key, entry);
        return entry.value;
      }
      entries.delete(key);
      return loading.get(key) ?? start(key);
    },

    invalidate(key) {
      entries.delete(key);
      loading.delete(key);
    },
  };
}
