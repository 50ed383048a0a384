import { act, fireEvent, render, screen } from "@testing-library/react";
import { expect, test } from "vitest";

import type { BillingApi, ReminderResult } from "../api/billing";
import { InvoicePage } from "../components/InvoicePage";
import type { Invoice } from "../invoices/invoice";

const invoice = (number: number, fields: Partial<Invoice> = {}): Invoice => ({
  book: "IE",
  number,
  customer: `Customer ${number}`,
  cents: 100,
  disputed: false,
  ...fields,
});
const many = (count: number) => Array.from({ length: count }, (_, at) => invoice(at + 1));

// Its own fake of the service, since a candidate may have changed the one in src/api.
async function open(invoices: Invoice[], { bounces = 0, failsAt = 0, wait = Promise.resolve() } = {}) {
  const sent: string[] = [];
  const api: BillingApi = {
    listInvoices: async () => invoices,
    async sendReminders(refs) {
      await wait;
      if (refs.length > 20) throw new Error("The billing service answered 413.");
      if (refs.some((ref) => ref.number === failsAt)) throw new Error("The billing service answered 503.");
      return refs.map(({ book, number }): ReminderResult => {
        if (number !== bounces) sent.push(`${book}-${number}`);
        return { book, number, status: number === bounces ? "bounced" : "sent" };
      });
    },
  };
  await act(async () => render(<InvoicePage api={api} />));
  return sent;
}

const click = (element: HTMLElement) => act(async () => fireEvent.click(element));
const boxes = () => screen.getAllByLabelText<HTMLInputElement>("Select");
const button = () => screen.getByText<HTMLButtonElement>("Send reminders");
const notice = () => screen.getByRole("status").textContent;

async function sendAll() {
  await click(screen.getByLabelText("Select all"));
  await click(button());
}

test("the button is disabled until a row is ticked", async () => {
  await open(many(2));
  expect(button().disabled).toBe(true);
  await click(boxes()[0]);
  expect(button().disabled).toBe(false);
});

test("a ticked row that the search hides is not chased", async () => {
  const sent = await open(many(3));
  await click(screen.getByLabelText("Select all"));
  fireEvent.change(screen.getByLabelText("Customer"), { target: { value: "customer 2" } });
  await click(button());
  expect(sent).toEqual(["IE-2"]);
});

test("a double click sends once", async () => {
  let answer = () => {};
  const sent = await open(many(1), { wait: new Promise<void>((resolve) => (answer = resolve)) });
  await click(boxes()[0]);
  const send = button();
  await click(send);
  await click(send);
  await act(async () => answer());
  expect(sent).toEqual(["IE-1"]);
});

test("the same number in another book is another invoice", async () => {
  const sent = await open([invoice(7), invoice(7, { book: "DE" })]);
  await click(boxes()[1]);
  await click(button());
  expect(sent).toEqual(["DE-7"]);
});

test("a disputed invoice is never chased", async () => {
  const sent = await open([invoice(1, { disputed: true }), invoice(2)]);
  await sendAll();
  expect(sent).toEqual(["IE-2"]);
});

test("a bounce is not counted and stays ticked", async () => {
  await open(many(3), { bounces: 2 });
  await sendAll();
  expect(notice()).toMatch(/Reminders sent: 2(?!\d)/);
  expect(boxes().map((box) => box.checked)).toEqual([false, true, false]);
});

test("more than twenty can be chased at once", async () => {
  const sent = await open(many(45));
  await sendAll();
  expect([sent.length, new Set(sent).size]).toEqual([45, 45]);
  expect(notice()).toContain("Reminders sent: 45");
});

test("after a failure part of the way only the unsent stay ticked", async () => {
  const sent = await open(many(25), { failsAt: 25 });
  await sendAll();
  expect(sent).toContain("IE-1");
  expect(boxes().map((box) => box.checked)).toEqual(many(25).map(({ number }) => !sent.includes(`IE-${number}`)));
});
