// The box that the customer writes in, and attaching files.

const input = h("textarea", { rows: 1, dir: "auto", placeholder: labels.placeholder, ariaLabel: labels.message });
const picker = h("input", { type: "file", hidden: true, multiple: true, accept: settings.attachments.types.join() });
const form = h("form", { className: "box" }, picker, input,
  iconButton("clip", labels.attach, { className: "attach", onclick: () => picker.click() }),
  iconButton("send", labels.send, { className: "send", type: "submit" }));
const person = button(labels.person, thenType(() => session.current.say(labels.person_message, { handoff: true })));
const tooLong = h("p", { className: "too-long", role: "alert", hidden: true }, labels.too_long, " ", button(labels.attach_text, thenType(() => {
  if (attach([new File([session.draft], "message.txt", { type: "text/plain" })])) setDraft("");
}), "link"));
const isTooLong = (text) => text.length > settings.longest_message && [...text.trim()].length > settings.longest_message;
const composer = h("div", { className: "composer" }, tooLong, form, h("div", { className: "actions" }, person, button(labels.memories, () => showMemories())));

// For a button that goes away when it is pressed, and would take the focus with it.
function thenType(action) {
  return (event) => {
    followsTheEnd = true;
    action(event);
    input.focus();
  };
}

function setDraft(text) {
  session.draft = text;
  session.changed();
}

// Returns whether all of them were taken.
function attach(files) {
  const { types, bytes } = settings.attachments;
  const fits = ({ name, size }) => size && size <= bytes && types.some((type) => name.toLowerCase().endsWith(type));
  const taken = [...files].filter(fits);
  session.notice = taken.length < files.length ? fill(labels.bad_file, { size: bytes / 2 ** 20, types: types.join(", ") }) : "";
  for (const file of taken) session.current.attach(file);
  session.changed();
  return taken.length === files.length;
}

function drawComposer({ transcript, outbox }) {
  if (input.value !== session.draft) input.value = session.draft;
  form.classList.toggle("filled", Boolean(session.draft.trim()));
  tooLong.hidden = !isTooLong(session.draft);
  person.hidden = Boolean(transcript.ticket) || outbox.some(({ handoff }) => handoff);
}

form.onsubmit = thenType((event) => {
  event.preventDefault();
  const text = input.value.trim();
  if (isTooLong(text)) return;
  session.draft = "";
  if (text) session.current.say(text);
});
input.oninput = () => setDraft(input.value);
input.onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
};
// Text copied from an office program comes with a picture of itself.
input.onpaste = ({ clipboardData }) => {
  if (clipboardData.files.length && !clipboardData.getData("text")) attach(clipboardData.files);
};
picker.onchange = thenType(() => {
  attach(picker.files);
  picker.value = "";
});
