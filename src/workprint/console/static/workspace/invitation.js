// The invitation page: consent, then the way into the workspace.
import { keepAdmission } from "./admission.js";
import { $ } from "./elements.js";
import { ask, randomId, workspaceUrl } from "./server.js";

const code = location.pathname.split("/").filter(Boolean).at(-1);
const claimKey = `workprint-claim-${code}`;

async function enter(practice) {
  // Save the claim before sending it, so that the candidate can still get in if the answer is lost.
  const claim = localStorage.getItem(claimKey) ?? randomId();
  localStorage.setItem(claimKey, claim);
  const admission = await ask(`/api/join/${code}`, { body: { consent: true, workplace: "browser", claim, practice } });
  await keepAdmission({ ...admission, link: location.pathname });
  location.assign(workspaceUrl(admission.session_id));
}

$("consent")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const buttons = [...event.target.querySelectorAll("button")];
  const practice = event.submitter.value === "practice";
  for (const button of buttons) button.disabled = true;
  try {
    await enter(practice);
  } catch (error) {
    const blocked = error instanceof DOMException;
    $("problem-text").textContent = blocked ? "Allow this site to store data, so that your work is safe in an outage." : error.message;
    $("problem").hidden = false;
  }
  for (const button of buttons) button.disabled = false;
});
// They start disabled, because on a slow link a press before this script has loaded would only reload the page.
for (const button of document.querySelectorAll("#consent button")) button.disabled = false;
