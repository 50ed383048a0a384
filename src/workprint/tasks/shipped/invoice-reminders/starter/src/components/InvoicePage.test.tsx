import { act, fireEvent, render, screen } from "@testing-library/react";
import { expect, test } from "vitest";

import { anInvoice, FakeBilling } from "../api/fake";
import { InvoicePage } from "./InvoicePage";

async function open() {
  const api = new FakeBilling([anInvoice(1), anInvoice(2), anInvoice(3)]);
  await act(async () => render(<InvoicePage api={api} />));
  return api;
}

const click = (element: HTMLElement) => act(async () => fireEvent.click(element));

test("one invoice can be chased", async () => {
  const api = await open();
  await click(screen.getAllByText("Remind")[1]);
  expect(api.sent).toEqual(["IE-2"]);
});

test("the ticked invoices are chased", async () => {
  const api = await open();
  await click(screen.getByLabelText("Select all"));
  await click(screen.getAllByLabelText("Select")[1]);
  await click(screen.getByText("Send reminders"));
  expect(api.sent).toEqual(["IE-1", "IE-3"]);
  expect(screen.getByRole("status").textContent).toContain("Reminders sent: 2");
});
