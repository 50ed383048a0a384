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

  const columns: Column[] = [
    { header: "Number", cell: (invoice) => invoice.number },
    { header: "Customer", cell: (invoice) => invoice.customer },
    { header: "Amount", cell: (invoice) => formatCents(invoice.cents) },
    { header: "", cell: (invoice) => <RemindButton api={api} invoice={invoice} onDone={setNotice} /> },
  ];

  return (
    <main>
      <h1>Unpaid invoices</h1>
      <input type="search" aria-label="Customer" value={search} onChange={(event) => setSearch(event.target.value)} />
      <p role="status">{notice}</p>
      <InvoiceTable invoices={shown} columns={columns} />
    </main>
  );
}
