import type { Invoice, InvoiceRef } from "../invoices/invoice";

export interface ReminderResult extends InvoiceRef {
  status: "sent" | "bounced";
}

/** See docs/billing-service.md. */
export interface BillingApi {
  listInvoices(): Promise<Invoice[]>;
  sendReminders(invoices: InvoiceRef[]): Promise<ReminderResult[]>;
}

export function billingApi(baseUrl: string): BillingApi {
  async function request<T>(path: string, init?: RequestInit): Promise<T> {
    const response = await fetch(baseUrl + path, init);
    if (!response.ok) throw new Error(`The billing service answered ${response.status}.`);
    return response.json();
  }
  return {
    listInvoices: () => request("/invoices"),
    sendReminders: (invoices) => request("/reminders", { method: "POST", body: JSON.stringify(invoices) }),
  };
}
