// Keeps the parts marked data-live fresh, and the count in the tab's title.
import { request } from "./server.js";
import { showLocalTimes } from "./times.js";
import { forgetTypingHere } from "./typing.js";

const POLL_MS = 3000;
const POLLS_PER_COUNT = 5;
const FOCUSABLE = "a, button, summary, select, textarea, input:not([type=hidden])";

const shown = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part, part.innerHTML]));
const transcript = document.getElementById("transcript");
let newest = 0;

export function watchPage() {
  if (!location.hash) scrollToEnd();
  addEventListener("visibilitychange", () => document.hidden || poll(0));
  const keepPolling = (tick) => setTimeout(() => poll(tick).finally(() => keepPolling(tick + 1)), POLL_MS);
  keepPolling(1);
}

// Fetching a conversation marks it as read, so a hidden tab asks only for the count.
async function poll(tick) {
  if (shown.size && !document.hidden) return refresh();
  if (tick % POLLS_PER_COUNT) return;
  const answer = await request(new URL("../../console/waiting", import.meta.url));
  if (answer?.ok) showCount(Number(answer.page.body.textContent));
}

// `sent` is a form that has just been sent, whose fields may be replaced though they have the focus.
export async function refresh(sent) {
  const mine = ++newest;
  const answer = await request(location.href);
  if (answer?.status === 404) return showGone();
  const isOutdated = mine !== newest || document.querySelector("form[aria-busy]:not(#suggestion)");
  if (!answer?.ok || (isOutdated && !sent)) return;
  const { page } = answer;
  if (ticketOf(page) !== ticketOf(document)) return location.reload();
  const wasAtEnd = transcript && transcript.scrollHeight - transcript.scrollTop - transcript.clientHeight < 40;
  for (const part of shown.keys()) update(part, page.getElementById(part.id), sent);
  if (wasAtEnd || sent) scrollToEnd();
  showCount(Number(page.getElementById("waiting").textContent));
  // The CSRF token changes when the operator signs in again in another tab.
  for (const field of document.getElementsByName("csrf")) field.value = page.querySelector("[name=csrf]").value;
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
  showLocalTimes(part);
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
