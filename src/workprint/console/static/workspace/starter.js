// The task's files as they were given. A large task sends only a few at the start, and the rest are fetched when opened.

const NOTE_PREFIX = "starter:";

/** By path, the starter's text of each file that this browser has been sent. */
export function starterTexts(spool) {
  const fetched = [...spool.notes].filter(([key]) => key.startsWith(NOTE_PREFIX));
  const sent = Object.entries(spool.notes.get("admission").starter ?? {});
  return new Map([...sent, ...fetched.map(([key, text]) => [key.slice(NOTE_PREFIX.length), text])]);
}

/** By path, what each starter file is that only the server has: "text", "large", "binary" or "link". */
export function unsentFiles(spool) {
  const starter = starterTexts(spool);
  const listed = Object.entries(spool.notes.get("admission").unsent ?? {});
  return new Map(listed.filter(([path]) => !spool.files.has(path) && !starter.has(path)));
}

export function keepFetched(spool, path, text) {
  spool.put("notes", NOTE_PREFIX + path, text);
  spool.put("files", path, text);
}

export function forgetFetched(spool) {
  for (const key of [...spool.notes.keys()]) if (key.startsWith(NOTE_PREFIX)) spool.put("notes", key, null);
}

/** The text of the new and changed `files`, and the starter's paths that are `deleted` if the starter is known. */
export function changesToStarter(spool) {
  const starter = starterTexts(spool);
  const files = Object.fromEntries([...spool.files].filter(([path, text]) => text !== starter.get(path)));
  if (!spool.notes.get("admission").starter) return { files };
  return { files, deleted: [...starter.keys()].filter((path) => !spool.files.has(path)) };
}
