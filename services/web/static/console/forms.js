// Asks before what cannot be undone, and sends the forms marked in-place: once, and with no reload.
// If the server takes such a form, it gets the event "accepted", and "refreshed" once the page is up to date.
import { refresh } from "./live.js";
import { request } from "./server.js";

const refusal = document.getElementById("refusal");

export function guardForms() {
  addEventListener("submit", (event) => {
    const { target: form, submitter } = event;
    const question = submitter?.dataset.confirm;
    if (question && !confirm(question)) return event.preventDefault();
    if (!form.classList.contains("in-place")) return;
    event.preventDefault();
    send(form, submitter?.getAttribute("formaction") ?? form.getAttribute("action"), new FormData(form, submitter));
  });
}

async function send(form, address, fields) {
  if (form.ariaBusy) return;
  form.ariaBusy = true;
  refusal.hidden = true;
  const answer = await request(address, { method: "POST", body: new URLSearchParams(fields) });
  const tell = (name) => form.dispatchEvent(new CustomEvent(name, { detail: fields }));
  if (answer?.ok) {
    tell("accepted");
    const hasEnded = ["resolve", "hand back"].includes(fields.get("action"));
    if (hasEnded) return location.assign(document.getElementById("back").href);
  }
  await refresh(form);
  form.ariaBusy = null;
  if (answer?.ok) return tell("refreshed");
  const { seen } = document.getElementById("transcript").dataset;
  const mayReply = !document.querySelector("#reply-buttons :disabled");
  const isOvertaken = answer && mayReply && fields.has("seen") && fields.get("seen") !== seen;
  const insist = () => {
    for (const box of form.elements) if (box.type === "textarea") fields.set(box.name, box.value);
    fields.set("seen", seen);
    send(form, address, fields);
  };
  refuse(answer?.page.getElementById("error")?.textContent ?? "That did not get through.", isOvertaken ? insist : null);
}

function refuse(message, insist) {
  const [text, button] = refusal.children;
  text.textContent = message;
  button.hidden = !insist;
  button.onclick = insist;
  refusal.hidden = false;
  if (insist) button.focus();
}
