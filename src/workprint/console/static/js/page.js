// What every page does: local times, menus, and the data-confirm, data-copy and data-back attributes.
import { copy, say } from "./say.js";
import { localTimes } from "./times.js";

localTimes(document);
const said = document.querySelector(".said");
if (said) say(said.textContent);

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.contains(except)) menu.open = false;
  }
}

document.addEventListener("click", ({ target }) => {
  closeMenus(target);
  if (target.closest("[data-back]")) history.back();
  const copied = target.closest("[data-copy]")?.dataset.copy;
  if (copied) copy(copied);
});

document.addEventListener("keydown", ({ key, target }) => {
  if (key !== "Escape") return;
  target.closest(".menu")?.querySelector("summary").focus();
  closeMenus(null);
});

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
}, { capture: true });
