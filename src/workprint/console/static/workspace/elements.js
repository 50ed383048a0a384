// DOM shortcuts, and downloading a value as a JSON file.
export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function download(name, value) {
  const file = new Blob([JSON.stringify(value, null, 1)], { type: "application/json" });
  element("a", { href: URL.createObjectURL(file), download: name }).click();
}
