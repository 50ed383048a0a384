export interface InvoiceRef {
  book: string;
  number: number;
}

export interface Invoice extends InvoiceRef {
  customer: string;
  cents: number;
  disputed: boolean;
}

export function invoiceKey({ book, number }: InvoiceRef): string {
  return `${book}-${number}`;
}
