// The workspace's one door to the server.

/** The same request may work later. Like a refusal, it has the `status` of whatever answered. */
export class Unreachable extends Error {}

/** The server understood, and said no. */
export class Refused extends Error {}

const TIMEOUT_MS = 30_000;

// Half of an emoji is not valid JSON text. Its replacement has the same length, so offsets stay right.
const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);

export async function ask(path, { token, body, timeoutMs = TIMEOUT_MS, keepalive = false } = {}) {
  let answer, json;
  try {
    answer = await fetch(path, {
      method: body ? "POST" : "GET",
      headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
      body: body && JSON.stringify(body, wellFormed),
      signal: AbortSignal.timeout(timeoutMs),
      keepalive,
    });
    json = await answer.json();
  } catch {
    // A proxy's error page, or a hotel's sign-in page, is not JSON.
  }
  if (answer?.ok && json !== undefined) return json;
  const status = answer?.status;
  const own = typeof json?.error === "string";
  const final = own && status < 500 && status !== 408 && status !== 429;
  const message = own ? json.error : "The server cannot be reached. Check your connection, and try again.";
  throw Object.assign(new (final ? Refused : Unreachable)(message), { status });
}

/** Calls routes under /api/sessions/ID with the session's token. */
export function sessionDoor({ session_id, session_token }) {
  return (path, options) => ask(`/api/sessions/${session_id}/${path}`, { token: session_token, ...options });
}

/** `crypto.randomUUID` is missing on plain HTTP. */
export function randomId() {
  return [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
