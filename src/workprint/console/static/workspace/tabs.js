// Only one tab may edit a session, or each would overwrite the other. The newest wins.
import { randomId } from "./server.js";

/** `stepAside` is called when a still newer tab takes over from this one. */
export function takeOverFromOtherTabs(sessionId, stepAside = () => {}) {
  const key = `workprint-tab-${sessionId}`;
  localStorage.setItem(key, randomId());
  addEventListener("storage", (event) => event.key === key && stepAside());
}
