import { useState } from "react";

import type { BillingApi } from "../api/billing";
import { formatCents } from "../invoices/money";
import { matchesSearch } from "../invoices/rules";
import { type Column, InvoiceTable } from "./InvoiceTable";
import { RemindButton } from "./RemindButton";
import { useInvoices } from "./useInvoices";

export function InvoicePage({ api }: { api: BillingApi }) {
  const [notice, setNotice] = useState("");
  const [search, setSearch] = useState("");
  const invoices = useInvoices(api, setNotice);
  const shown = invoices.filter((invoice) => matchesSearch(invoice, search));
  const [ticked, setTicked] = useState<ReadonlySet<number>>(new Set());
  const [isSending, setSending] = useState(false);
  const chosen = shown.filter((invoice) => ticked.has(invoice.number));

  function tick(rows: { number: number }[], on: boolean) {
    const numbers = rows.map((row) => row.number);
    setTicked((before) => new Set(on ? [...before, ...numbers] : [...before].filter((n) => !numbers.includes(n))));
  }

  async function send() {
    setSending(true);
    try {
      const sent = (await api.sendReminders(chosen)).filter((result) => result.status === "sent");
      tick(sent, false);
      setNotice(`Reminders sent: ${sent.length}`);
    } catch (error) {
      setNotice((error as Error).message);
    } finally {
      setSending(false);
    }
  }

  const columns: Column[] = [
    {
      header: (
        <input
          type="checkbox"
          aria-label="Select all"
          checked={chosen.length > 0 && chosen.length === shown.length}
          onChange={(event) => tick(shown, event.target.checked)}
        />
      ),
      cell: (invoice) => (
        <input
          type="checkbox"
          aria-label="Select"
          checked={ticked.has(invoice.number)}
          onChange={(event) => tick([invoice], event.target.checked)}
        />
      ),
    },
    { header: "Number", cell: (invoice) => invoice.number },
    { header: "Customer", cell: (invoice) => invoice.customer },
    { header: "Amount", cell: (invoice) => formatCents(invoice.cents) },
    { header: "", cell: (invoice) => <RemindButton api={api} invoice={invoice} onDone={setNotice} /> },
  ];

  return (
    <main>
      <h1>Unpaid invoices</h1>
      <input type="search" aria-label="Customer" value={search} onChange={(event) => setSearch(event.target.value)} />
      <button disabled={isSending || chosen.length === 0} onClick={send}>
        Send reminders
      </button>
      <p role="status">{notice}</p>
      <InvoiceTable invoices={shown} columns={columns} />
    </main>
  );
}
