import { useState } from "react";

import type { BillingApi } from "../api/billing";
import { type InvoiceRef, invoiceKey } from "../invoices/invoice";
import { formatCents } from "../invoices/money";
import { matchesSearch, mayRemind } from "../invoices/rules";
import { type Column, InvoiceTable } from "./InvoiceTable";
import { RemindButton } from "./RemindButton";
import { useInvoices } from "./useInvoices";

// The most that the billing service takes in one request.
const BATCH_SIZE = 20;

export function InvoicePage({ api }: { api: BillingApi }) {
  const [notice, setNotice] = useState("");
  const [search, setSearch] = useState("");
  const invoices = useInvoices(api, setNotice);
  const shown = invoices.filter((invoice) => matchesSearch(invoice, search));
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set());
  const [isSending, setSending] = useState(false);
  const allowed = shown.filter(mayRemind);
  const chosen = allowed.filter((invoice) => ticked.has(invoiceKey(invoice)));

  function tick(refs: InvoiceRef[], on: boolean) {
    const keys = refs.map(invoiceKey);
    setTicked((before) => new Set(on ? [...before, ...keys] : [...before].filter((key) => !keys.includes(key))));
  }

  async function send() {
    setSending(true);
    let count = 0;
    let problem = "";
    try {
      for (let start = 0; start < chosen.length; start += BATCH_SIZE) {
        const results = await api.sendReminders(chosen.slice(start, start + BATCH_SIZE));
        const sent = results.filter((result) => result.status === "sent");
        // Untick each batch at once, so that a retry after a later failure mails nobody twice.
        tick(sent, false);
        count += sent.length;
      }
    } catch (error) {
      problem = `. ${(error as Error).message}`;
    }
    setNotice(`Reminders sent: ${count}${problem}`);
    setSending(false);
  }

  const columns: Column[] = [
    {
      header: (
        <input
          type="checkbox"
          aria-label="Select all"
          checked={chosen.length > 0 && chosen.length === allowed.length}
          onChange={(event) => tick(allowed, event.target.checked)}
        />
      ),
      cell: (invoice) => (
        <input
          type="checkbox"
          aria-label="Select"
          disabled={!mayRemind(invoice)}
          checked={ticked.has(invoiceKey(invoice))}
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
