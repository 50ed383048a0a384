// A service worker that serves the workspace from a cache when the server cannot be reached. For an invitation link,
// the cache holds a redirect to the workspace.
const TIMEOUT_MS = 10_000;

self.addEventListener("install", () => self.skipWaiting());

self.addEventListener("fetch", (event) => {
  const { pathname } = new URL(event.request.url);
  if (/^\/(workspace$|static\/|invite\/)/.test(pathname)) event.respondWith(answer(event.request, pathname));
});

async function answer(request, path) {
  const kept = await caches.match(path);
  if (!kept) return fetch(request);
  const fresh = await fetch(path, { signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => null);
  // A link that was renewed answers 404, and its page says what to do.
  return fresh?.ok || (fresh?.status === 404 && path.startsWith("/invite/")) ? fresh : kept;
}
