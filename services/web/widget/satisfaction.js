// The question after a person has resolved a ticket: a score, and then room for a few words.

const SCORES = [1, 2, 3, 4, 5];
const satisfaction = h("div", { className: "satisfaction", role: "group", ariaLabel: labels.rate });

function drawSatisfaction({ transcript, outbox }) {
  const asked = outbox.length ? null : transcript.satisfaction;
  const isJustRated = asked && transcript.justRated === asked.ticket_id;
  const rate = (score, comment) => session.attempt(async () => {
    await session.client.request("PUT", `${transcript.path}/ticket/satisfaction`, { score, comment });
    transcript.satisfaction = { ...asked, score };
    transcript.justRated = comment === undefined ? asked.ticket_id : null;
  });
  const comment = () => {
    const field = h("input", { maxLength: 2000, dir: "auto", placeholder: labels.rate_comment, ariaLabel: labels.rate_comment });
    const onsubmit = thenType((event) => {
      event.preventDefault();
      rate(asked.score, field.value);
    });
    return h("form", { onsubmit }, field, h("button", {}, labels.send));
  };
  // The second half of a double click could land on whatever takes the buttons' place.
  const score = (each) => button(String(each), ({ detail }) => detail < 2 && rate(each));
  redraw(satisfaction, [asked, isJustRated], () => {
    if (!asked) return [];
    if (asked.score) return [h("p", { role: "status" }, labels.rated), isJustRated && comment()];
    return [h("p", {}, labels.rate), h("div", {}, SCORES.map(score)), h("small", {}, labels.rate_scale)];
  });
}
