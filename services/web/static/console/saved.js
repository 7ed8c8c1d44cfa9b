// A reply that begins with "/" lists the saved replies whose names hold the rest. Enter takes the first.
import { type } from "./typing.js";

export function offerSavedReplies(box) {
  const list = document.getElementById("saved");
  const choices = [...list.querySelectorAll("button")];

  box.addEventListener("input", () => {
    list.hidden = !/^\/.*$/.test(box.value);
    for (const choice of choices) choice.parentElement.hidden = !choice.name.includes(box.value.slice(1).toLowerCase());
  });
  box.addEventListener("keydown", (event) => {
    const first = !list.hidden && choices.find((choice) => !choice.parentElement.hidden);
    if (!first || !["Enter", "ArrowUp"].includes(event.key)) return;
    event.preventDefault();
    event.key === "Enter" ? first.click() : first.focus();
  });
  box.form.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    list.hidden = true;
    box.focus();
  });
  for (const choice of choices) {
    choice.addEventListener("click", () => {
      type(box, choice.value);
      box.focus();
    });
  }
}
