// Submits the session page's forms without reloading it.
import { byId, element, fetchPart } from "../dom.js";
import { say } from "../say.js";
import { swap } from "../swap.js";

/** Sends decisions, notes and dismissals in place, so that the replay and anything half written stay as they are. */
export function sendFormsInPlace() {
  document.addEventListener("submit", async (event) => {
    const form = event.target;
    if (!form.dataset.done) return;
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    form.querySelector(".problem")?.remove();
    const shown = form.dataset.shows ?? form.closest("[id]").id;
    try {
      const parts = await fetchPart(form.action, { method: "POST", body: new URLSearchParams(new FormData(form)) });
      const writing = (part) => part.id !== shown && byId(part.id)?.querySelector("textarea")?.value;
      swap([...parts.children].filter((part) => !writing(part)));
      if ("clears" in form.dataset) form.reset();
      if (form.dataset.shows || !form.isConnected) byId(shown).focus();
      say(form.dataset.done);
    } catch (error) {
      form.append(element("p", { className: "notice bad problem", role: "alert" }, error.message));
    }
    form.ariaBusy = null;
  });
}
