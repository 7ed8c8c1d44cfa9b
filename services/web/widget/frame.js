// The panel and its launcher, inside a shadow root that the host page's styles cannot reach.

const host = h("div", { className: "frontdesk" });
const root = host.attachShadow({ mode: "open" });
const sheet = new CSSStyleSheet();
sheet.replaceSync(STYLE);
root.adoptedStyleSheets = [sheet];

const inLanguage = { lang: settings.language, dir: settings.direction };
const notice = h("p", { className: "notice", role: "status" });
const chatView = h("div", { className: "view" }, elsewhere, scroller, waiting);
const backButton = iconButton("back", labels.back, { className: "back", onclick: () => showView(chatView) });
const historyButton = iconButton("history", labels.history, { onclick: showHistory });
const newChat = thenType(() => {
  session.startAnother();
  showView(chatView);
});
const title = h("bdi");
const header = h("header", {}, backButton, h("span", { className: "avatar" }, icon("chat")),
  h("h2", { id: "title" }, title),
  historyButton, iconButton("compose", labels.new_chat, { onclick: newChat }),
  !isInline && iconButton("close", labels.close, { onclick: () => setOpen(false) }));
const panel = h("section", { className: `panel ${isInline ? "inline" : "floating"}`, hidden: !isInline, ...inLanguage },
  header, chatView, historyView, memoriesView, notice, composer);
const launcher = iconButton("chat", labels.open, { className: "launcher", hidden: isInline, onclick: () => setOpen(true), ...inLanguage });
panel.setAttribute("aria-labelledby", "title");
if (!isInline) panel.role = "dialog";
root.append(panel, launcher);

const isInView = () => !panel.hidden && !chatView.hidden && !document.hidden;

function setView(view) {
  for (const each of [chatView, historyView, memoriesView]) each.hidden = each !== view;
  composer.hidden = chatView.hidden;
  backButton.hidden = !chatView.hidden;
  historyButton.hidden = !historyView.hidden;
  if (memoriesView.hidden) memoriesView.replaceChildren();
}

function showView(view) {
  setView(view);
  draw();
  (view === chatView ? input : view).focus();
}

let opener = null; // the page's own element that had the focus

function setOpen(open) {
  if (isInline || (!open && panel.hidden)) return;
  if (panel.hidden) opener = [host, document.body].includes(document.activeElement) ? null : document.activeElement;
  panel.hidden = !open;
  launcher.hidden = open;
  if (open) return showView(chatView);
  launcher.focus();
  opener?.focus();
}

function drawUnread(control, name, label, count) {
  control.ariaLabel = count ? `${label}, ${fill(labels.unread, { count })}` : label;
  redraw(control, count, () => [icon(name), count > 0 && badge(count)]);
}

// Brings the whole widget in line with the session.
function draw() {
  const { current, others, client } = session;
  const [hadFocus, height] = [root.activeElement, scroller.scrollHeight];
  if (isInView()) session.markRead();
  redraw(title, settings.name, () => [script.dataset.name ?? settings.name]);
  drawLog(current);
  drawWaiting(current);
  drawComposer(current);
  drawHistory(session);
  const unreadElsewhere = others.reduce((sum, { unread }) => sum + unread, 0);
  drawUnread(historyButton, "history", labels.history, unreadElsewhere);
  drawUnread(launcher, "chat", labels.open, unreadElsewhere + current.unread);
  const said = client.isRefused ? labels.expired : session.notice;
  redraw(notice, said, () => [said]);
  if (scroller.scrollHeight !== height) scrollToEnd();
  // A redraw can remove the button that has the focus.
  if (hadFocus && !panel.hidden && !hadFocus.getClientRects().length) (chatView.hidden ? backButton : input).focus();
}

function paint() {
  const colour = /^#[0-9a-f]{6}$/i.test(script.dataset.colour) ? script.dataset.colour : settings.colour;
  const linear = (part) => (parseInt(part, 16) / 255) ** 2.2;
  const [r, g, b] = colour.match(/\w\w/g).map(linear);
  const isLight = 0.2126 * r + 0.7152 * g + 0.0722 * b > 0.18;
  for (const part of [panel, launcher]) {
    part.style.setProperty("--brand", colour);
    part.style.setProperty("--on-brand", isLight ? "#000" : "#fff");
  }
}

paint();

// A token can name another brand than the page does.
let dressedAs = pagesBrand;
async function dress() {
  const { brand } = session.client;
  if (brand === dressedAs) return;
  dressedAs = brand;
  const theirs = await settingsFor(brand ?? "").catch(() => ({})); // it keeps the looks that it has
  if (brand !== dressedAs) return;
  Object.assign(settings, theirs);
  paint();
  draw();
}

// When the panel fills the screen, the page behind it must not get the focus.
const fullScreen = matchMedia("(max-width: 480px), (max-height: 480px)");
(fullScreen.onchange = () => (panel.ariaModal = !isInline && fullScreen.matches ? "true" : null))();

function keepFocusInside(event) {
  const stops = [...panel.querySelectorAll("a[href], button, summary, input, textarea, [tabindex='0']")].filter((each) => each.checkVisibility());
  const [edge, other] = event.shiftKey ? [stops[0], stops.at(-1)] : [stops.at(-1), stops[0]];
  const hasNoMore = !event.shiftKey && root.activeElement.matches(".page") && !root.activeElement.contains(edge);
  if (root.activeElement !== edge && !hasNoMore) return;
  event.preventDefault();
  other.focus();
}
panel.onkeydown = (event) => {
  if (event.key === "Tab" && panel.ariaModal) keepFocusInside(event);
  if (event.key !== "Escape" || event.isComposing) return;
  if (chatView.hidden) showView(chatView);
  else setOpen(false);
};
panel.ondragover = (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
};
panel.ondrop = (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  attach(event.dataTransfer.files);
};
