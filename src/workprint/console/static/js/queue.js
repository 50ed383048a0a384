const compare = document.getElementById("compare");

function count() {
  const most = Number(compare.dataset.most);
  const ticked = compare.querySelectorAll("input:checked").length;
  compare.querySelector("button").disabled = ticked < 2 || ticked > most;
  compare.querySelector("[role=status]").textContent =
    ticked < 2 ? `Tick 2 to ${most} sessions.` : ticked > most ? `${ticked} ticked. The most is ${most}.` : `${ticked} ticked.`;
}

if (compare) {
  compare.addEventListener("change", count);
  // Going back restores the ticks after this script has run.
  addEventListener("pageshow", count);
}

// With a keyboard each arrow press is a change, so there the Apply button sends the form.
let pointing = false;
addEventListener("pointerdown", () => (pointing = true));
addEventListener("keydown", () => (pointing = false));
document.querySelector(".filters")?.addEventListener("change", ({ target }) => {
  if (pointing && target.matches("select")) target.form.requestSubmit();
});
