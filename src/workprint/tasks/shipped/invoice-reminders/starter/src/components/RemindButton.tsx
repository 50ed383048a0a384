import { useState } from "react";

import type { BillingApi } from "../api/billing";
import type { Invoice } from "../invoices/invoice";
import { mayRemind } from "../invoices/rules";

interface Props {
  api: BillingApi;
  invoice: Invoice;
  onDone: (notice: string) => void;
}

export function RemindButton({ api, invoice, onDone }: Props) {
  const [isSending, setSending] = useState(false);

  async function send() {
    setSending(true);
    try {
      const [result] = await api.sendReminders([invoice]);
      onDone(result.status === "sent" ? "Reminders sent: 1" : `The mail to ${invoice.customer} bounced.`);
    } catch (error) {
      onDone((error as Error).message);
    } finally {
      setSending(false);
    }
  }

  return (
    <button disabled={isSending || !mayRemind(invoice)} onClick={send}>
      Remind
    </button>
  );
}
