// What this browser keeps of one session: its files, and every event that the server has not yet acknowledged.
// A file and the events that changed it are written in one transaction, so the two agree after any crash.

const FORMAT = 1;
const STORES = ["events", "files", "notes"];
const RETRY_MS = 2000;

const settled = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = request.onabort = () => reject(request.error);
  });

export class Spool {
  /** Whether the last write failed. Events are then kept in memory, and still sent. */
  failing = false;
  #database;
  #fallbackKey;
  #contents = Object.fromEntries(STORES.map((store) => [store, new Map()]));
  // Changes that are not on disk yet, by store and key. A null value is a deletion.
  #unwritten = new Map();
  #writing = null;
  // Whether localStorage holds a copy of such changes.
  #hasFallbackCopy = false;
  #released = false;

  static async open(sessionId) {
    const spool = new Spool();
    const opening = indexedDB.open(`workprint-${sessionId}`, FORMAT);
    opening.onupgradeneeded = () => STORES.forEach((store) => opening.result.createObjectStore(store));
    spool.#database = await settled(opening);
    spool.#fallbackKey = `workprint-${FORMAT}-parting-${sessionId}`;
    await spool.#load();
    return spool;
  }

  async #load() {
    const reading = this.#database.transaction(STORES);
    await Promise.all(
      STORES.map(async (name) => {
        const store = reading.objectStore(name);
        const [keys, values] = await Promise.all([settled(store.getAllKeys()), settled(store.getAll())]);
        this.#contents[name] = new Map(keys.map((key, index) => [key, values[index]]));
      }),
    );
    const fallback = localStorage.getItem(this.#fallbackKey);
    this.#hasFallbackCopy = fallback !== null;
    for (const change of JSON.parse(fallback ?? "[]")) this.put(...change);
    await this.written();
  }

  /** Read these maps freely, and change them only with `put`. */
  get events() { return this.#contents.events; }
  get files() { return this.#contents.files; }
  get notes() { return this.#contents.notes; }

  put(store, key, value) {
    if (value === null) this.#contents[store].delete(key);
    else this.#contents[store].set(key, value);
    if (this.#released) return;
    this.#unwritten.set(`${store} ${key}`, [store, key, value]);
    this.#writing ??= this.#write();
  }

  clear(store) {
    for (const key of [...this.#contents[store].keys()]) this.put(store, key, null);
  }

  /** Resolves once everything so far is on disk, or has failed to get there. */
  async written() {
    await this.#writing;
  }

  /** Copies unwritten changes to localStorage, which is synchronous, when IndexedDB fails or the page is closing. */
  saveFallbackCopy() {
    if (this.#released || !this.#unwritten.size) return;
    try {
      localStorage.setItem(this.#fallbackKey, JSON.stringify([...this.#unwritten.values()]));
      this.#hasFallbackCopy = true;
    } catch {
      // localStorage is full too. Keep any earlier copy, which is still newer than the database.
    }
  }

  /** Stops writing, because another page has the session now and this one must not overwrite its newer work. */
  release() {
    this.#released = true;
  }

  async #write() {
    // Lets the rest of the same edit join this transaction.
    await null;
    try {
      while (this.#unwritten.size) {
        const batch = [...this.#unwritten];
        const writing = this.#database.transaction(STORES, "readwrite", { durability: "strict" });
        for (const [, [store, key, value]] of batch) {
          if (value === null) writing.objectStore(store).delete(key);
          else writing.objectStore(store).put(value, key);
        }
        await settled(writing);
        for (const [name, change] of batch) if (this.#unwritten.get(name) === change) this.#unwritten.delete(name);
        if (this.#hasFallbackCopy && !this.#released) {
          // The copy may now be older than the database, and would roll it back.
          localStorage.removeItem(this.#fallbackKey);
          this.#hasFallbackCopy = false;
          this.saveFallbackCopy();
        }
      }
      this.failing = false;
    } catch {
      this.failing = true;
      this.saveFallbackCopy();
      setTimeout(() => this.#released || (this.#writing ??= this.#write()), RETRY_MS);
    }
    this.#writing = null;
  }
}

/** The paths whose text these events change. */
export function changedPaths(events) {
  const changes = [...events].filter(({ event_type }) => /^ide\.(document\.changed$|snapshot$|file\.)/.test(event_type));
  return new Set(changes.flatMap(({ artifact_ref, payload }) => [artifact_ref.slice("file:".length), payload.to ?? []].flat()));
}
