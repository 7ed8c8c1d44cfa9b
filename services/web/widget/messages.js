// One message: its words, and its sources, rating or failure.

function source({ title, section, page, link, quote }, html) {
  const place = [title, section, page && fill(labels.page, { number: page })].filter(Boolean).join(" › ");
  const article = /^https?:\/\//i.test(link) && h("a", { href: link, target: "_blank", rel: "noopener noreferrer" }, labels.article);
  return h("details", {}, h("summary", {}, fill(labels.source, { place })), h("blockquote", {}, rendered(html, quote), article));
}

async function rate(id, rating) {
  const { client, current } = session;
  await client.request("PUT", `v1/messages/${id}/rating`, { rating });
  current.transcript.messages.find((message) => message.id === id).rating = rating;
}

function thumbs({ id }) {
  const thumb = (value, label) => iconButton("thumb", label,
    { className: value, onclick: () => session.attempt(() => rate(id, current() === value ? null : value)) });
  const current = () => session.current.transcript.messages.find((message) => message.id === id).rating;
  return h("div", { className: "thumbs" }, thumb("up", labels.helpful), thumb("down", labels.not_helpful));
}

// The row is not drawn again for a rating, so that its open sources and the focus stay.
function markThumbs(row, { rating }) {
  for (const thumb of row.querySelectorAll(".thumbs button")) thumb.ariaPressed = thumb.className === rating;
}

// Under the newest answer, until it is rated. A no is also said, so that the assistant offers a person.
function didItSolve(conversation, { id }) {
  const answer = (label, rating) => button(label, thenType(() => session.attempt(async () => {
    await rate(id, rating);
    if (rating === "down") conversation.say(labels.not_solved_message);
  })));
  return [h("span", {}, labels.solved), answer(labels.yes, "up"), answer(labels.no, "down")];
}

function failure(unsent) {
  const { current } = session;
  const edit = () => {
    current.takeBack(unsent);
    setDraft([unsent.content, session.draft].filter(Boolean).join("\n"));
  };
  // If only its reply failed, an edited copy would be a second message.
  const isUnsent = !unsent.isStored && !current.transcript.sent(unsent.id);
  const canRetry = !unsent.failure.isHeld || unsent.confirms; // the file has a button of its own
  return h("p", { className: "failure" }, h("span", {}, isUnsent && `${labels.not_sent} `, unsent.failure.reason),
    canRetry && button(labels.retry, thenType(() => current.send(unsent)), "link"), isUnsent && button(labels.edit, thenType(edit), "link"));
}

function bubble(message) {
  const { role, content, html, status, outcome, citations = [], unsent, created_at: moment } = message;
  const speaker = role === "operator"
    ? h("small", { className: "speaker" }, labels.team)
    : h("small", { className: "unseen" }, `${role === "user" ? labels.you : labels.assistant}:`);
  const words = html ? rendered(html.content, content) : plain(content);
  const text = h("div", { className: "text", title: moment ? localTime(moment) : "" }, words || h("span", { className: "dots" }, h("i"), h("i"), h("i")));
  const canRate = role === "operator" || (["answered", "quoted"].includes(outcome) && message.awaits !== "confirmation");
  const sources = h("div", {}, citations.map((citation, n) => source(citation, html.quotes[n])));
  return h("div", { className: `message ${role}`, ariaBusy: Boolean(message.isPreview) }, speaker, text,
    status && h("p", { className: "status" }, status),
    unsent?.failure && failure(unsent),
    h("div", { className: "under" }, sources, canRate && thumbs(message)));
}
