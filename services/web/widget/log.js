// The conversation on screen, and the quick replies under it.

const PAUSE_MS = 3600_000; // after which the time is shown
const NEAR_THE_END_PX = 80;
const MARGIN_PX = 4;

const log = h("div", { className: "log", role: "log", ariaLabel: labels.conversation });
const solved = h("div", { className: "solved", role: "group", ariaLabel: labels.solved });
const choices = h("div", { className: "choices" });
const suggestions = h("div", { className: "suggestions" });
const scroller = h("div", { className: "scroller", tabIndex: 0 }, log, satisfaction, solved, choices, suggestions);

// It follows new messages, unless the customer has scrolled up to read.
let followsTheEnd = true;
let lastTop = 0;
// A reply that is taller than the window, with its buttons, is shown from its start.
function scrollToEnd() {
  if (!followsTheEnd) return;
  const last = log.lastElementChild;
  const isAReply = last && !last.querySelector(".user") && !satisfaction.hasChildNodes();
  scroller.scrollTop += isAReply ? Math.max(last.getBoundingClientRect().top - scroller.getBoundingClientRect().top - MARGIN_PX, 0) : scroller.scrollHeight;
  lastTop = scroller.scrollTop;
}
scroller.onscroll = () => {
  const isNearTheEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_THE_END_PX;
  followsTheEnd = isNearTheEnd || (followsTheEnd && scroller.scrollTop >= lastTop);
  lastTop = scroller.scrollTop;
};
new ResizeObserver(scrollToEnd).observe(scroller);

function entriesOf({ transcript, uploads, outbox, preview }) {
  const entries = transcript.entries().map((entry) => ({ ...entry, key: entry.client_id ?? entry.id }));
  entries.push(...uploads.map((upload) => ({ key: upload.id, upload })));
  for (const unsent of outbox) {
    const stored = entries.find(({ key }) => key === unsent.id);
    if (stored) stored.unsent = unsent;
    else entries.push({ key: unsent.id, role: "user", content: unsent.content, created_at: unsent.created_at, unsent });
  }
  if (preview && !transcript.hasReplyTo(preview.to)) {
    const place = entries.findIndex(({ key }) => key === preview.to) + 1;
    entries.splice(place, 0, { ...preview, key: "preview", role: "assistant", isPreview: true });
  }
  return [{ key: "greeting", role: "assistant", content: settings.greeting }, ...entries];
}

let rows = new Map(); // by the key of their entry

function drawLog(conversation) {
  const earlier = rows;
  rows = new Map();
  let before = Date.now();
  for (const entry of entriesOf(conversation)) {
    const moment = entry.created_at ? new Date(entry.created_at).getTime() : before;
    const isAfterAPause = Math.abs(moment - before) > PAUSE_MS;
    const row = earlier.get(entry.key) ?? h("div", { className: "row" });
    redraw(row, [entry.content, entry.html?.content, entry.status, entry.unsent?.failure, entry.id, entry.upload?.failure, entry.upload?.share, isAfterAPause],
      () => [isAfterAPause && h("time", {}, localTime(moment)), entry.upload ? uploadRow(entry.upload) : bubble(entry)]);
    markThumbs(row, entry);
    rows.set(entry.key, row);
    before = moment;
  }
  for (const [key, row] of earlier) if (!rows.has(key)) row.remove();
  // Rows that are in place stay untouched, so that the focus and a screen reader keep their place.
  [...rows.values()].forEach((row, place) => log.children[place] === row || log.insertBefore(row, log.children[place] ?? null));
  drawSatisfaction(conversation);
  drawQuickReplies(conversation);
}

function drawQuickReplies(conversation) {
  const { question, isBlank, isSending, transcript } = conversation;
  // The second half of a double click could land on the next question's button.
  const choice = (label, text, className) => button(label, thenType(({ detail }) => detail < 2 && conversation.answer(text)), className);
  // A procedure's options come from no document.
  const places = ({ choices: offered, html, awaits }) => !offered[0].document ? offered.map(({ title }) => choice(h("span", { dir: "auto" }, title), title)) : [
    awaits !== "choice" && h("small", {}, settings.other_choices),
    ...offered.map(({ title }, n) =>
      choice(h("span", { dir: "auto" }, h("b", {}, title), awaits === "choice" && h("small", {}, html.previews[n])), title, "place")),
    awaits === "choice" && choice(settings.none_of_these, settings.none_of_these),
  ];
  const { last, ticket } = transcript;
  const asks = last?.role === "assistant" && last.citations.length > 0 && !(last.awaits || last.rating || ticket || conversation.outbox.length);
  redraw(solved, [asks && last.id], () => (asks ? didItSolve(conversation, last) : []));
  const yesOrNo = () => [choice(labels.confirm, labels.yes, "primary"), choice(labels.cancel, labels.no)];
  redraw(choices, [question?.id], () => (!question ? [] : question.choices.length ? places(question) : yesOrNo()));
  redraw(suggestions, settings.suggestions, () =>
    settings.suggestions.map((text) => h("button", { type: "button", dir: "auto", onclick: thenType(() => session.current.say(text)) }, text)));
  suggestions.hidden = !isBlank && (!isInline || isSending || Boolean(question || transcript.ticket));
  suggestions.classList.toggle("strip", !isBlank);
}
