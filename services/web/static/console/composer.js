// The boxes for a reply and a note, and the assistant's draft above them.
import { offerSavedReplies } from "./saved.js";
import { type } from "./typing.js";

export function setUpComposer() {
  const [reply, note, suggestion, draft] = ["reply", "note", "suggestion", "draft"].map((id) => document.getElementById(id));
  const box = reply.elements.text;
  offerSavedReplies(box); // first, so that Ctrl+Enter does not send half a name
  for (const form of [reply, note]) setUpBox(form);
  markWhereWritingBegan(reply);
  reply.addEventListener("submit", (event) => {
    if (event.submitter.value === "reply" || !note.elements.text.value.trim()) return;
    if (confirm("Your private note has not been added. End the ticket without it?")) return;
    event.preventDefault();
    event.stopPropagation();
  });
  if (note.elements.text.value && !box.value) document.getElementById("writing-note").checked = true;
  // The whole queue comes before the box in tab order. On a phone, its keyboard would hide the conversation.
  if (!location.hash && matchMedia("(pointer: fine)").matches) box.focus({ preventScroll: true });

  const editDraft = () => {
    const form = draft.querySelector("form");
    if (!form) return;
    document.querySelector("[name=writing]").checked = true;
    type(box, [box.value.trim(), form.elements.text.value].filter(Boolean).join("\n\n"));
    form.classList.add("editing");
    box.focus();
  };
  draft.addEventListener("click", (event) => event.target.id === "edit-draft" && editDraft());
  suggestion.addEventListener("refreshed", editDraft);
  box.addEventListener("input", () => box.value || draft.querySelector("form")?.classList.remove("editing"));
}

// The server refuses a reply if a message came after `seen`, so `seen` is frozen while the box holds text.
function markWhereWritingBegan(reply) {
  const { text: box, seen } = reply.elements;
  const catchUp = () => (seen.value = document.getElementById("transcript").dataset.seen);
  let wasEmpty = !box.value;
  const onInput = () => {
    if (wasEmpty) catchUp();
    wasEmpty = !box.value;
  };
  box.addEventListener("input", onInput); // before the text is kept, since `seen` is kept with it
  reply.addEventListener("submit", (event) => {
    if (box.value.trim()) return;
    catchUp();
    if (event.submitter.value !== "reply") return;
    event.preventDefault(); // there is nothing to send
    event.stopPropagation();
  });
}

function setUpBox(form) {
  const box = form.elements.text;
  box.addEventListener("keydown", (event) => {
    const isShortcut = event.key === "Enter" && (event.ctrlKey || event.metaKey);
    if (isShortcut && !event.defaultPrevented) form.querySelector("button.main").click();
  });
  form.addEventListener("accepted", ({ detail: sent }) => {
    if (sent.get("action") === "resolve") type(form.elements.resolution, "");
    type(box, box.value.replace(sent.get("text"), "").trimStart()); // they may have typed on meanwhile
    box.focus();
  });
}
