import { useEffect, useState } from "react";

import type { BillingApi } from "../api/billing";
import type { Invoice } from "../invoices/invoice";

export function useInvoices(api: BillingApi, onError: (message: string) => void): Invoice[] {
  const [invoices, setInvoices] = useState<Invoice[]>([]);
  useEffect(() => {
    api.listInvoices().then(setInvoices, (error: Error) => onError(error.message));
  }, [api, onError]);
  return invoices;
}
