// What a customer sees, and can do, while their conversation is with people.

const ticketStatus = h("p", { role: "status" });
const contact = h("div");
const withdraw = button(labels.withdraw, thenType(() => session.attempt(() => changeTicket("DELETE", ""))), "link");
const waiting = h("div", { className: "waiting" }, ticketStatus, contact, withdraw);

async function changeTicket(method, path, body) {
  const { client, current } = session;
  await client.request(method, `${current.transcript.path}/ticket${path}`, body);
  await current.sync();
}

function addressForm(email) {
  const field = h("input", { type: "email", required: true, pattern: ".+@.+\\..{2,}", title: labels.bad_email, value: email ?? "", placeholder: labels.email, ariaLabel: labels.email, autocomplete: "email" });
  const save = async () => {
    try {
      await changeTicket("PUT", "/contact", { email: field.value });
    } catch (error) {
      throw error.status === 400 ? Object.assign(error, { message: labels.bad_email }) : error;
    }
    drawnFrom.delete(contact); // the form goes, also if the address is the same
    input.focus();
  };
  const onsubmit = (event) => {
    event.preventDefault();
    session.attempt(save);
  };
  return h("form", { onsubmit }, field, h("button", {}, labels.save_email));
}

function savedAddress(email) {
  const change = () => {
    contact.replaceChildren(addressForm(email));
    contact.querySelector("input").focus();
  };
  return h("p", {}, `${fill(labels.email_saved, { email })} `, button(labels.change_email, change, "link"));
}

function drawWaiting({ id, transcript: { ticket } }) {
  waiting.hidden = !ticket;
  const isQueued = ticket?.status === "open";
  const away = ticket?.opens_at ? fill(settings.away, { when: localTime(ticket.opens_at, { weekday: "long", day: "numeric", month: "long" }) }) : "";
  redraw(ticketStatus, [ticket?.status, away], () => [ticket && (isQueued ? `${labels.waiting} ${away}` : labels.joined)]);
  redraw(contact, [id, Boolean(ticket), ticket?.email], () => [ticket && (ticket.email ? savedAddress(ticket.email) : addressForm())]);
  waiting.classList.toggle("queued", isQueued);
  contact.hidden = !settings.replies_by_email;
  withdraw.hidden = !ticket?.may_withdraw;
}
