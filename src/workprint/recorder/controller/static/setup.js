// The form that starts a session.
import { $, answerOf, ask, element, list, say, showNotice } from "./dom.js";

let offer;

export async function showOffer() {
  $("start").disabled = true;
  offer = await ask("offer");
  $("manifest").replaceChildren(...offer.choices.map(({ id, name }) => new Option(name, id, false, id === offer.chosen)));
  $("folder").value = offer.folder;
  $("candidate").value = "";
  $("consent").required = offer.invited;
  say("setup-title", offer.invited ? offer.choices[0].name : "Start a session");
  say("warning", offer.warning);
  list("terms", offer.terms);
  $("practise").hidden = !offer.can_practise;
  showChosen();
  $("start").disabled = false;
}

export const startRequest = (button) => ({
  manifest_id: $("manifest").value,
  folder: $("folder").value,
  candidate: $("candidate").value,
  consent: $("consent").checked,
  practice: button === $("practise"),
});

function showChosen() {
  showNotice("notice", offer.choices.find(({ id }) => id === $("manifest").value).notice);
}

async function showFolder(path) {
  try {
    const listing = await ask(`folders?inside=${encodeURIComponent(path)}`);
    const entries = [...(listing.parent ? [["↑ Up one level", listing.parent]] : []), ...Object.entries(listing.folders)];
    const entry = ([name, to]) => element("button", { type: "button", onclick: () => showFolder(to) }, name);
    list("chooser-list", entries, (one) => element("li", {}, entry(one)));
    say("chooser-path", listing.path);
    $("chooser-use").value = listing.path;
    $("chooser-list").querySelector("button")?.focus();
  } catch (error) {
    say("chooser-path", error.message);
  }
}

$("manifest").addEventListener("change", showChosen);
$("browse").addEventListener("click", async () => {
  await showFolder($("folder").value);
  $("folder").value = (await answerOf("chooser")) || $("folder").value;
});
