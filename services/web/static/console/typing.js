// What an operator has half typed stays in this tab, for each form, until it is sent or they sign out.
const PREFIX = `frontdesk-typing:${document.body.dataset.operator}:`;
const conversation = document.querySelector("[data-conversation]")?.dataset.conversation;
const HERE = `${PREFIX}${conversation ?? location.pathname + (location.pathname.endsWith("/new") ? location.search : "")}:`;
// These say what the typing was based on.
const BASES = ["seen", "was"];

const isTyped = (field) => field.name && field.matches("textarea, select, input:not([type=hidden], [type=file], [type=password], [type=radio])");
const nameOf = (field) => (field.type === "checkbox" ? `${field.name}=${field.value}` : field.name);
const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value);
const keyOf = (form) => HERE + (form.getAttribute("id") ?? `${form.getAttribute("action")}:${form.querySelector("[type=hidden][name=name]")?.value ?? ""}`);

function isChanged(field) {
  if (field.type === "checkbox") return field.checked !== field.defaultChecked;
  if (field.options) return field.selectedIndex !== Math.max([...field.options].findIndex((each) => each.defaultSelected), 0);
  return field.value !== field.defaultValue;
}

export function keepTyping() {
  restoreTyping(document);
  for (const form of document.querySelectorAll(".composer form")) keep(form); // they may have been quicker than this script
  addEventListener("input", ({ target: { form } }) => form?.getAttribute("method") === "post" && keep(form));
  // A box of the conversation is emptied by its own script, since they may have typed on meanwhile.
  addEventListener("accepted", ({ target: form }) => form.closest(".composer") || forget(form));
  document.getElementById("sign-out").addEventListener("submit", () => forgetAll("frontdesk-typing:"));
  document.getElementById("erase")?.addEventListener("accepted", forgetTypingHere);
}

function keep(form) {
  const fields = [...form.elements];
  if (!fields.some((field) => isTyped(field) && isChanged(field))) return forget(form);
  const kept = fields.filter((field) => isTyped(field) || BASES.includes(field.name));
  sessionStorage.setItem(keyOf(form), JSON.stringify(Object.fromEntries(kept.map((field) => [nameOf(field), valueOf(field)]))));
}

function forget(form) {
  sessionStorage.removeItem(keyOf(form));
  form.querySelector(".unsaved")?.remove();
}

export function restoreTyping(part) {
  for (const form of part.querySelectorAll("form[method=post]")) {
    const kept = JSON.parse(sessionStorage.getItem(keyOf(form)));
    if (!kept) continue;
    const based = form.elements.was?.value;
    for (const field of form.elements) {
      if (nameOf(field) in kept) field[field.type === "checkbox" ? "checked" : "value"] = kept[nameOf(field)];
    }
    form.closest("details")?.setAttribute("open", "");
    if (!form.closest(".composer") && !form.dataset.result) markAsUnsaved(form, based);
  }
}

function markAsUnsaved(form, based) {
  const discard = Object.assign(document.createElement("button"), { type: "reset", className: "plain", textContent: "Discard" });
  const mark = Object.assign(document.createElement("small"), { className: "unsaved" });
  mark.append("Not saved yet.", discard);
  form.append(mark);
  form.addEventListener("reset", () => {
    if (based) form.elements.was.value = based;
    forget(form);
  });
}

export function type(box, text) {
  box.value = text;
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

export const forgetTypingHere = () => forgetAll(HERE);

function forgetAll(prefix) {
  for (const key of Object.keys(sessionStorage)) if (key.startsWith(prefix)) sessionStorage.removeItem(key);
}
