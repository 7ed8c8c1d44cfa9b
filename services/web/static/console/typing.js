// What an operator has half typed stays in this tab, for each conversation, until it is sent or they sign out.
const PREFIX = "frontdesk-typing:";

export function keepTyping(form) {
  const { conversation } = form.closest("[data-conversation]").dataset;
  const key = `${PREFIX}${document.body.dataset.operator}:${conversation}:${form.id}`;
  const fields = [...form.elements].filter((field) => field.type === "textarea" || field.name === "seen");
  const kept = JSON.parse(sessionStorage.getItem(key)) ?? {};
  for (const field of fields) field.value = kept[field.name] ?? field.value;

  const keep = () => {
    const isEmpty = fields.every((field) => field.name === "seen" || !field.value);
    if (isEmpty) sessionStorage.removeItem(key);
    else sessionStorage.setItem(key, JSON.stringify(Object.fromEntries(fields.map((field) => [field.name, field.value]))));
  };
  for (const field of fields) field.addEventListener("input", keep);
}

export function type(box, text) {
  box.value = text;
  box.dispatchEvent(new Event("input"));
}

export function forgetTyping() {
  for (const key of Object.keys(sessionStorage)) if (key.startsWith(PREFIX)) sessionStorage.removeItem(key);
}

export function forgetTypingHere() {
  const conversation = document.querySelector("[data-conversation]")?.dataset.conversation;
  for (const key of Object.keys(sessionStorage)) if (key.startsWith(PREFIX) && key.includes(`:${conversation}:`)) sessionStorage.removeItem(key);
}
