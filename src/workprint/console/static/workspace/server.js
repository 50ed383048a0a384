// Every request that the workspace makes to the server, and what its failures mean to a candidate.

/** A failure after which the same request may work later. `status` is the HTTP status, if there was an answer. */
export class Unreachable extends Error {}

/** The server understood, and said no. */
export class Refused extends Error {}

/** Another browser or machine has taken the session over. */
export class Replaced extends Refused {}

const TIMEOUT_MS = 30_000;
const UNREACHABLE = "The server cannot be reached. Check your connection, and try again.";
// Shown in place of the server's own messages for these errors, which are written for its admin.
const SERVER_FAULT = "The server cannot do that just now. Try again in a moment.";
const SESSION_GONE = "This task is no longer on the server.";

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
  throw Object.assign(failure(status, json?.error, Boolean(token)), { status });
}

function failure(status, message, inSession) {
  if (typeof message !== "string") return new Unreachable(UNREACHABLE);
  if (status >= 500) return new Unreachable(SERVER_FAULT);
  if (status === 408 || status === 429) return new Unreachable(message);
  if (status === 410) return new Replaced(message);
  return new Refused(inSession && [401, 404].includes(status) ? SESSION_GONE : message);
}

/** Calls routes under /api/sessions/ID with the session's token. */
export function sessionApi({ session_id, session_token }) {
  return (path, options) => ask(`/api/sessions/${session_id}/${path}`, { token: session_token, ...options });
}

export const workspaceUrl = (sessionId) => `/workspace?session=${sessionId}`;

/** `crypto.randomUUID` is missing on plain HTTP. */
export function randomId() {
  return [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
