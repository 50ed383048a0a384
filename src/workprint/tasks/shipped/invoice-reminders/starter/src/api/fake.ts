import { type Invoice, type InvoiceRef, invoiceKey } from "../invoices/invoice";
import type { BillingApi, ReminderResult } from "./billing";

export function anInvoice(number: number, fields: Partial<Invoice> = {}): Invoice {
  return { book: "IE", number, customer: `Customer ${number}`, cents: 12_000, disputed: false, ...fields };
}

export class FakeBilling implements BillingApi {
  /** The key of the invoice in each email that went out. */
  sent: string[] = [];
  bouncing = new Set<string>();

  constructor(private invoices: Invoice[]) {}

  async listInvoices() {
    return this.invoices;
  }

  async sendReminders(invoices: InvoiceRef[]) {
    if (invoices.length > 20) throw new Error("The billing service answered 413.");
    return invoices.map(({ book, number }): ReminderResult => {
      const key = invoiceKey({ book, number });
      if (this.bouncing.has(key)) return { book, number, status: "bounced" };
      this.sent.push(key);
      return { book, number, status: "sent" };
    });
  }
}
