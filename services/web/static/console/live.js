// Keeps the parts marked data-live fresh, and the count in the tab's title.
import { announce, wantsAlerts } from "./alerts.js";
import { request } from "./server.js";
import { forgetTypingHere, restoreTyping } from "./typing.js";

const POLL_MS = 3000;
const POLLS_PER_COUNT = 5;
const FOCUSABLE = "a, button, summary, select, textarea, input:not([type=hidden])";

const shown = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part, part.innerHTML]));
const transcript = document.getElementById("transcript");
let newest = 0;
let followsTheEnd = !location.hash;

export function watchPage() {
  if (transcript) followTranscript();
  if (wantsAlerts()) askForNews();
  addEventListener("visibilitychange", () => document.hidden || poll(0));
  const keepPolling = (tick) => setTimeout(() => poll(tick).finally(() => keepPolling(tick + 1)), POLL_MS);
  keepPolling(1);
}

// It stays at its end while the space changes, as when a notice appears under it.
function followTranscript() {
  let height = transcript.clientHeight;
  transcript.addEventListener("scroll", () => {
    if (height === transcript.clientHeight) followsTheEnd = transcript.scrollHeight - transcript.scrollTop - height < 40;
  });
  new ResizeObserver(() => {
    height = transcript.clientHeight;
    if (followsTheEnd) scrollToEnd();
  }).observe(transcript);
  if (followsTheEnd) scrollToEnd();
}

// Fetching a conversation marks it as read, so a hidden tab asks only for the count.
async function poll(tick) {
  const isShown = shown.size && !document.hidden;
  if (isShown) await refresh();
  if (wantsAlerts() || (!isShown && tick % POLLS_PER_COUNT === 0)) await askForNews();
}

async function askForNews() {
  const answer = await request(new URL("../../console/waiting", import.meta.url));
  if (!answer?.ok) return;
  const { count, news } = JSON.parse(answer.text);
  showCount(count);
  if (wantsAlerts()) announce(news);
}

// `sent` is a form that the server has just taken, whose fields may be replaced though they have the focus.
export async function refresh(sent, { whileBusy = false } = {}) {
  const mine = ++newest;
  const answer = await request(location.href);
  if (answer?.status === 404) return showGone();
  const isOutdated = mine !== newest || document.querySelector("form[aria-busy]:not(#suggestion)");
  if (!answer?.ok || (isOutdated && !whileBusy)) return;
  const { page } = answer;
  if (ticketOf(page) !== ticketOf(document)) return location.reload();
  for (const part of shown.keys()) update(part, page.getElementById(part.id), sent);
  if ((followsTheEnd ||= whileBusy)) scrollToEnd();
  showCount(Number(page.getElementById("waiting").textContent));
}

// Its customer has been erased, so what was typed about them goes too.
function showGone() {
  forgetTypingHere();
  document.querySelector("main").replaceChildren();
  location.reload();
}

const ticketOf = (page) => page.getElementById("state")?.dataset.ticket;
const scrollToEnd = () => transcript?.scrollTo(0, transcript.scrollHeight);

function update(part, fresh, sent) {
  if (!fresh || fresh.innerHTML === shown.get(part)) return;
  const focused = part.contains(document.activeElement) && document.activeElement !== part && document.activeElement;
  if (focused && focused.matches("input:not([type=radio]), select, textarea") && focused.form !== sent) return;
  const place = [...part.querySelectorAll(FOCUSABLE)].indexOf(focused);
  shown.set(part, fresh.innerHTML);
  Object.assign(part.dataset, fresh.dataset);
  part.replaceChildren(...fresh.childNodes);
  restoreTyping(part);
  if (focused) {
    const stops = [...part.querySelectorAll(FOCUSABLE)];
    const same = stops.find((stop) => (focused.href ? stop.href === focused.href : stop.outerHTML === focused.outerHTML));
    (same ?? (sent ? null : stops[place]) ?? document.querySelector("#reply textarea"))?.focus({ preventScroll: true });
  }
}

function showCount(count) {
  document.getElementById("waiting").textContent = count || "";
  document.title = document.title.replace(/^(\(\d+\) )?/, count ? `(${count}) ` : "");
}
