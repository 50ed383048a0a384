// Stores the server's answer to joining, and decides whether this browser's files or the server's are the newest.
import { Shipper } from "./shipper.js";
import { Spool } from "./spool.js";
import { forgetFetched } from "./starter.js";
import { takeOverFromOtherTabs } from "./tabs.js";

/** Whether no other client has had the session since `earlier`. A session that has ended is not taken over. */
function continues(admission, earlier) {
  const takeovers = admission.client_no - (earlier.client_no ?? 0);
  return takeovers === 0 || (takeovers === 1 && admission.status !== "submitted");
}

export async function keepAdmission({ files, ...admission }) {
  const clockOffset = Date.parse(admission.server_time) - Date.now();
  takeOverFromOtherTabs(admission.session_id);
  let spool = await Spool.open(admission.session_id);
  const earlier = spool.notes.get("admission");
  if (!earlier || !continues(admission, earlier)) {
    if (earlier) {
      await new Shipper(spool).setAsideBacklog();
      spool.release();
      spool = await Spool.open(admission.session_id);
    }
    for (const store of ["events", "files"]) spool.clear(store);
    for (const note of ["submitted", "undelivered", "refused"]) spool.put("notes", note, null);
    forgetFetched(spool);
    for (const [path, text] of Object.entries(files)) spool.put("files", path, text);
  } else {
    // These say which files this browser was given, and it is given no others now.
    Object.assign(admission, { starter: earlier.starter, unsent: earlier.unsent });
  }
  spool.put("notes", "admission", admission);
  spool.put("notes", "clockOffset", clockOffset);
  await spool.written();
  spool.release();
  if (spool.failing) throw new Error("This browser could not save the task. Free some disk space, and try again.");
}
