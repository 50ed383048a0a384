import type { Invoice } from "./invoice";

/** Legal has told us never to chase an invoice while the customer disputes it. */
export function mayRemind(invoice: Invoice): boolean {
  return !invoice.disputed;
}

export function matchesSearch(invoice: Invoice, search: string): boolean {
  return invoice.customer.toLowerCase().includes(search.trim().toLowerCase());
}
