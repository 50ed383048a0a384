// DOM shortcuts, and fetching part of a page from the server.
export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Fetches part of a page. Returns null if nothing has changed, and throws the server's message on an error. */
export async function fetchPart(address, options) {
  const answer = await fetch(address, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The server cannot be reached. Try again in a moment.");
  });
  if (!answer.ok) {
    const refusal = await answer.json().catch(() => ({ error: `The server answered ${answer.status}. Try again.` }));
    const signedOut = "You are signed out. Sign in again in another tab, then try again here.";
    throw Object.assign(new Error(answer.status === 401 ? signedOut : refusal.error), { status: answer.status });
  }
  if (answer.status === 204) return null;
  // The server has escaped everything that it quotes, and a template element runs no script.
  return element("template", { innerHTML: await answer.text() }).content;
}
