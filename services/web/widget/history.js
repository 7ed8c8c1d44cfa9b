// "Your conversations", and the way back to one that has news.

const historyList = h("ul");
const historyView = h("div", { className: "view page", tabIndex: -1 }, h("h3", {}, labels.history), historyList);
const elsewhere = h("div", { className: "elsewhere" });

const badge = (count) => h("span", { className: "badge" },
  h("span", { ariaHidden: "true" }, count > 9 ? "9+" : String(count)), h("span", { className: "unseen" }, fill(labels.unread, { count })));

function listing({ id, title, preview, updated_at: moment, ticket, unread }) {
  const onclick = thenType(() => {
    session.open(id);
    showView(chatView);
  });
  return h("button", { type: "button", className: "listing", onclick },
    h("strong", { dir: "auto" }, title),
    h("time", {}, localTime(moment)),
    h("span", { className: "preview", dir: "auto" }, preview),
    unread > 0 && badge(unread),
    ticket && h("small", {}, ticket === "open" ? labels.waiting : labels.joined));
}

function showHistory() {
  showView(historyView);
  session.attempt(() => session.list());
}

function drawHistory({ listed, others, current }) {
  redraw(historyList, listed, () => (listed.length ? listed.map((each) => h("li", {}, listing(each))) : [h("li", { className: "empty" }, labels.no_history)]));
  const pressing = others.find(({ unread }) => unread) ?? (current.isBlank && others.find(({ ticket }) => ticket));
  redraw(elsewhere, [pressing], () => [pressing && listing(pressing)]);
}
