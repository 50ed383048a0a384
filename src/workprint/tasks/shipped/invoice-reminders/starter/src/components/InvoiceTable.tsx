import type { ReactNode } from "react";

import { type Invoice, invoiceKey } from "../invoices/invoice";

export interface Column {
  header: ReactNode;
  cell: (invoice: Invoice) => ReactNode;
}

export function InvoiceTable({ invoices, columns }: { invoices: Invoice[]; columns: Column[] }) {
  return (
    <table>
      <thead>
        <tr>
          {columns.map((column, at) => (
            <th key={at}>{column.header}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {invoices.map((invoice) => (
          <tr key={invoiceKey(invoice)}>
            {columns.map((column, at) => (
              <td key={at}>{column.cell(invoice)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
