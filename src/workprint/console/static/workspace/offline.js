// A service worker. The workspace's page and scripts come from the server, or from the kept copy when it is away.
const TIMEOUT_MS = 10_000;

self.addEventListener("install", () => self.skipWaiting());

self.addEventListener("fetch", (event) => {
  const { pathname } = new URL(event.request.url);
  if (pathname === "/workspace" || pathname.startsWith("/static/")) event.respondWith(answer(event.request, pathname));
});

async function answer(request, path) {
  const kept = await caches.match(path);
  if (!kept) return fetch(request);
  const fresh = await fetch(path, { signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => null);
  return fresh?.ok ? fresh : kept;
}
