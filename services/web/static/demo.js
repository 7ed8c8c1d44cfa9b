// Each demo customer is made up, and is signed in with a token that this browser keeps.
const DEMO = new URL("../demo", document.currentScript.src);
const trace = document.getElementById("trace");
const hint = trace.firstElementChild;
let token;

async function become(letter) {
  const key = `frontdesk-demo-customer:${letter}`;
  if (!localStorage[key]) {
    const response = await fetch(`${DEMO}/customers?plus=${letter === "C"}`, { method: "POST" });
    if (!response.ok) return trace.replaceChildren((await response.json()).error.message);
    localStorage[key] = (await response.json()).token;
  }
  localStorage["frontdesk-demo"] = letter;
  document.querySelector(`#customers [value="${letter}"]`).checked = true;
  trace.replaceChildren(hint);
  Frontdesk.identify((token = localStorage[key]));
}

addEventListener("frontdesk:reply", async ({ detail }) => {
  const response = await fetch(`${DEMO}/trace/${detail.message_id}`, { headers: { Authorization: `Bearer ${token}` } });
  if (response.ok) trace.innerHTML = await response.text(); // our own template, which escapes
});
addEventListener("frontdesk:expired", () => {
  localStorage.removeItem(`frontdesk-demo-customer:${localStorage["frontdesk-demo"]}`);
  become(localStorage["frontdesk-demo"]);
});
document.getElementById("customers").addEventListener("change", (event) => become(event.target.value));
become(localStorage["frontdesk-demo"] ?? "A");
