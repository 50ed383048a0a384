// The page is redrawn every second, so these touch only what has changed: focus and screen readers are left alone.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Shows the text, or hides the element if there is none. */
export function say(id, text) {
  $(id).hidden = !text;
  if ($(id).textContent !== (text || "")) $(id).textContent = text || "";
}

const drawn = new Map();

export function redraw(id, data, draw) {
  if (drawn.get(id) === JSON.stringify(data)) return;
  drawn.set(id, JSON.stringify(data));
  draw($(id));
}

export function list(id, items, draw = (text) => element("li", {}, text)) {
  redraw(id, items, (parent) => parent.replaceChildren(...items.map(draw)));
}

export function showNotice(id, sections) {
  const drawSection = ({ heading, points }) => [
    element("h2", {}, heading),
    element("ul", {}, ...points.map((point) => element("li", {}, point))),
  ];
  redraw(id, sections, (parent) => parent.replaceChildren(...sections.flatMap(drawSection)));
}

/** Opens a dialog, and gives the value of the button that closed it. */
export function answerOf(id) {
  $(id).returnValue = "";
  $(id).showModal();
  return new Promise((resolve) => $(id).addEventListener("close", () => resolve($(id).returnValue), { once: true }));
}

export async function ask(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const answer = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("The Workprint command is not answering.");
  });
  const data = await answer.json();
  if (!answer.ok) throw new Error(data.error);
  return data;
}
