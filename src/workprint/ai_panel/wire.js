// Asks the gateway one question, in the wire format of the chosen model.

// Anthropic needs a limit, and every current model of theirs accepts this one.
const MAX_ANSWER_TOKENS = 8192;

const FORMATS = {
  openai: {
    path: "chat/completions",
    body: (system, messages) => ({ messages: [{ role: "system", content: system }, ...messages] }),
    text: (event) => event.choices?.[0]?.delta?.content,
    ending: (event) => event.choices?.[0]?.finish_reason,
  },
  anthropic: {
    path: "messages",
    body: (system, messages) => ({ system, messages, max_tokens: MAX_ANSWER_TOKENS }),
    text: (event) => event.delta?.text,
    ending: (event) => event.delta?.stop_reason,
  },
};

// The gateway adds this to whatever comes from the provider.
const RESPONSE_ID = "x-workprint-response-id";
const AI_FAILED = "The AI could not answer. Try again, and if it keeps failing, tell the person who invited you.";
const AI_BUSY = "The AI is busy. Wait a moment, and try again.";
const AI_DECLINED = "The AI did not accept this question. Try a new chat or another model, or leave out the file. If it keeps failing, tell the person who invited you.";
const SENTENCE_BY_STATUS = { 400: AI_DECLINED, 413: AI_DECLINED, 429: AI_BUSY, 503: AI_BUSY, 529: AI_BUSY };

/** The gateway or the provider said no, and the message is for the candidate. Any other error is a broken connection. */
export class Refused extends Error {}

// Half of an emoji is not valid JSON text.
const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);

/** The gateway words its refusals for candidates. A provider's or a proxy's are about keys, bills and parameters. */
async function refusalOf(answer) {
  const message = (await answer.json().catch(() => null))?.error?.message;
  const isFromGateway = typeof message === "string" && !answer.headers.has(RESPONSE_ID);
  return isFromGateway ? message : (SENTENCE_BY_STATUS[answer.status] ?? AI_FAILED);
}

export async function fetchOffer(host) {
  const answer = await host.fetch("offer", {});
  return answer.ok ? answer.json() : { models: [], problem: await refusalOf(answer) };
}

/** Yields `{id}`, then `{text}` for each piece, and `{cut: true}` if the model ran out of room. */
export async function* ask(host, { model, thread, system, messages, signal }) {
  const format = FORMATS[model.api];
  const answer = await host.fetch(format.path, {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-Workprint-Thread": thread },
    body: JSON.stringify({ model: model.id, stream: true, ...format.body(system, messages) }, wellFormed),
    signal,
  });
  if (!answer.ok) throw new Refused(await refusalOf(answer));
  yield { id: answer.headers.get(RESPONSE_ID) };
  let ending;
  for await (const data of dataLines(answer.body)) {
    if (data === "[DONE]") return;
    const event = JSON.parse(data);
    if (event.error) throw new Refused(AI_FAILED);
    ending ||= format.ending(event);
    yield { text: format.text(event) ?? "", cut: ending === "length" || ending === "max_tokens" };
  }
  if (!ending) throw new Refused(AI_FAILED);
}

async function* dataLines(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (pending + part.value).split("\n");
    pending = lines.pop();
    for (const line of lines) if (/^data:\s*\S/.test(line)) yield line.slice("data:".length).trim();
  }
}
