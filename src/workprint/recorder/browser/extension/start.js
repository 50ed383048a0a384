// Fills in the browser's start page with the task's name and its allowed sites.
import session from "./session.js";

document.getElementById("name").textContent = session.name;
document.getElementById("listed").hidden = session.sites.length === 0;
document.getElementById("unlisted").hidden = session.sites.length > 0;

for (const site of session.sites) {
  const link = Object.assign(document.createElement("a"), {
    textContent: site,
    href: `https://${site.replace(/^https?:\/\/|^\*\./, "")}`,
    target: "_blank",
  });
  document.getElementById("sites").appendChild(document.createElement("li")).append(link);
}
