// The tabbed panel beside the code, which also shows a line's evidence.
import { byId, element, fetchPart } from "../dom.js";
import { localTimes } from "../times.js";
import { scrollToLatest } from "./following.js";

const tabs = [...document.querySelectorAll("#player [role=tab]")];
const panelOf = (tab) => byId(tab.getAttribute("aria-controls"));
let asking;

export function openTab(name) {
  for (const tab of tabs) {
    const chosen = tab.id === `tab-${name}`;
    tab.ariaSelected = chosen;
    tab.tabIndex = chosen ? 0 : -1;
    panelOf(tab).hidden = !chosen;
  }
  if (name === "chat") scrollToLatest(byId("conversation"));
}

export function runTabs() {
  tabs.forEach((tab, index) => {
    tab.addEventListener("click", () => openTab(panelOf(tab).id));
    tab.addEventListener("keydown", (event) => {
      const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!by) return;
      event.preventDefault();
      const next = tabs.at((index + by) % tabs.length);
      next.click();
      next.focus();
    });
  });
}

export function showEvidence(content) {
  asking?.abort();
  const panel = byId("evidence");
  panel.replaceChildren(content);
  panel.ariaBusy = null;
  localTimes(panel);
  openTab("evidence");
  panel.scrollTop = 0;
}

/** Asks the server where a line came from. */
export async function showLine(player, number) {
  asking?.abort();
  asking = new AbortController();
  const panel = byId("evidence");
  panel.ariaBusy = "true";
  const query = new URLSearchParams({ file: player.path, number, ms: Math.floor(player.ms) });
  try {
    showEvidence(await fetchPart(`${byId("player").dataset.address}/line?${query}`, { signal: asking.signal }));
  } catch (error) {
    if (error.name === "AbortError") return;
    showEvidence(element("p", { className: "muted" }, error.message));
  }
  byId("spoken").textContent = panel.firstElementChild.textContent;
  // On a narrow screen the panel is below the code.
  if (panel.getBoundingClientRect().top > byId("code").getBoundingClientRect().bottom) panel.scrollIntoView({ block: "nearest" });
}
