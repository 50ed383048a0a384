// The queue page: enables Compare for the right number of ticked sessions, and applies filters.
const compare = document.getElementById("compare");

function count() {
  const max = Number(compare.dataset.max);
  const ticked = compare.querySelectorAll("input:checked").length;
  compare.querySelector("button").disabled = ticked < 2 || ticked > max;
  compare.querySelector("[role=status]").textContent =
    ticked < 2 ? `Tick 2 to ${max} sessions.` : ticked > max ? `${ticked} ticked. The most is ${max}.` : `${ticked} ticked.`;
}

if (compare) {
  compare.addEventListener("change", count);
  // Going back restores the ticks after this script has run.
  addEventListener("pageshow", count);
}

// A filter is applied at once only when chosen with a pointer. With a keyboard every arrow press fires "change", so the
// Apply button sends the form instead.
let pointing = false;
addEventListener("pointerdown", () => (pointing = true));
addEventListener("keydown", () => (pointing = false));
document.querySelector(".filters")?.addEventListener("change", ({ target }) => {
  if (pointing && target.matches("select")) target.form.requestSubmit();
});
