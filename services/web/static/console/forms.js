// Sends each form once, and with no reload, so that a refusal shows in the form and costs nothing that was typed.
// Once the server has taken it, the form gets the event "accepted". Then the page goes where the server says, unless
// the form is marked in-place, and gets "refreshed" when the page is up to date, or names the part for its result.
import { refresh } from "./live.js";
import { request, whyNoAnswer } from "./server.js";

export function guardForms() {
  addEventListener("submit", (event) => {
    const { target: form, submitter } = event;
    if (form.getAttribute("method") !== "post") return;
    const question = submitter?.dataset.confirm;
    if (form.ariaBusy || (question && !confirm(question))) return event.preventDefault();
    if (form.classList.contains("native")) return void (form.ariaBusy = true);
    event.preventDefault();
    const address = submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? location.href;
    send(form, address, submitter);
  });
  // The Back button can bring a page back as it was left.
  addEventListener("pageshow", ({ persisted }) => {
    if (persisted) for (const form of document.forms) form.ariaBusy = null;
  });
}

async function send(form, address, submitter, overrides = {}) {
  if (form.ariaBusy) return;
  form.ariaBusy = true;
  for (const earlier of document.querySelectorAll(".refusal, .flash")) earlier.remove();
  const fields = new FormData(form);
  for (const [name, value] of Object.entries({ ...(submitter?.name && { [submitter.name]: submitter.value }), ...overrides })) fields.set(name, value);
  const answer = await request(address, { method: "POST", body: form.querySelector("[type=file]") ? fields : new URLSearchParams(fields) });
  const tell = (name) => form.dispatchEvent(new CustomEvent(name, { detail: fields, bubbles: true }));
  const isInPlace = form.classList.contains("in-place");
  const ending = ["resolve", "hand back"].find((action) => action === fields.get("action"));
  if (answer?.ok) {
    tell("accepted");
    if (ending && isInPlace) return location.assign(document.getElementById("back").href);
    if (answer.leadsTo && !isInPlace) return goTo(answer.leadsTo);
    const { result } = form.dataset;
    if (result) document.getElementById(result).replaceChildren(...answer.page.getElementById(result).childNodes);
  }
  if (isInPlace) await refresh(answer?.ok ? form : null, { whileBusy: true });
  form.ariaBusy = null;
  if (answer?.ok) return tell("refreshed");
  const again = (more) => () => send(form, address, submitter, { ...overrides, ...more });
  const seen = document.getElementById("transcript")?.dataset.seen;
  const mayReply = !document.querySelector("#reply-buttons :disabled");
  const [message, insist] = ["error", "insist"].map((id) => answer?.page.getElementById(id)?.textContent);
  const andEnd = ending ? `, and ${ending}` : "";
  if (insist) return refuse(form, message, insist + andEnd, again({ insist: "true" }));
  const isOvertaken = answer?.status === 409 && mayReply && fields.has("seen") && fields.get("seen") !== seen;
  refuse(form, message ?? whyNoAnswer(), isOvertaken && `Send anyway${andEnd}`, again({ seen }));
}

// A page is loaded anew, also if only its fragment would change.
function goTo(address) {
  history.replaceState(null, "", location.pathname + location.search);
  location.assign(address);
}

function refuse(form, message, label, insist) {
  const refusal = Object.assign(document.createElement("div"), { className: "notice warning refusal", role: "alert", tabIndex: -1 });
  refusal.append(Object.assign(document.createElement("p"), { textContent: message }));
  if (label) refusal.append(Object.assign(document.createElement("button"), { type: "button", textContent: label, onclick: insist }));
  // A form of the conversation is too small for it, or has been redrawn.
  const isElsewhere = !form.isConnected || form.closest(".talk");
  (isElsewhere ? (document.getElementById("refusals") ?? document.querySelector("main")) : form).append(refusal);
  // Its button would send other words than those that it asks about.
  if (label && form.closest(".composer")) form.addEventListener("input", () => refusal.remove(), { once: true });
  refusal.scrollIntoView({ block: "nearest" });
  if (label) refusal.focus(); // and not its button, which a second press of Enter would take
}
