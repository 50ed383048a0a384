// Asks the gateway one question, in the wire format of the chosen model.

// Anthropic needs a limit, and every current model of theirs accepts this one.
const ANSWER_TOKENS = 8192;

const FORMATS = {
  openai: {
    path: "chat/completions",
    body: (system, messages) => ({ messages: [{ role: "system", content: system }, ...messages] }),
    text: (event) => event.choices?.[0]?.delta?.content,
    ending: (event) => event.choices?.[0]?.finish_reason,
  },
  anthropic: {
    path: "messages",
    body: (system, messages) => ({ system, messages, max_tokens: ANSWER_TOKENS }),
    text: (event) => event.delta?.text,
    ending: (event) => event.delta?.stop_reason,
  },
};

/** The gateway or the provider said no. Any other error is a connection that broke. */
export class Refused extends Error {}

// Half of an emoji is not valid JSON text.
const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);
const sentenceOf = (body) => body?.error?.message ?? body?.error ?? body?.detail;

export async function fetchOffer(host) {
  const answer = await host.fetch("offer", {});
  const body = await answer.json();
  return answer.ok ? body : { models: [], problem: sentenceOf(body) };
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
  if (!answer.ok) {
    const sentence = sentenceOf(await answer.json().catch(() => null));
    throw new Refused(typeof sentence === "string" ? sentence : `The request failed with status ${answer.status}.`);
  }
  yield { id: answer.headers.get("x-workprint-response-id") };
  let ending;
  for await (const data of dataLines(answer.body)) {
    if (data === "[DONE]") return;
    const event = JSON.parse(data);
    if (event.error) throw new Refused(sentenceOf(event));
    ending ||= format.ending(event);
    yield { text: format.text(event) ?? "", cut: ending === "length" || ending === "max_tokens" };
  }
  if (!ending) throw new Refused("The answer was cut off.");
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
