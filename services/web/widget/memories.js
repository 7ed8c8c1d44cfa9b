// "What you remember about me".

const memoriesView = h("div", { className: "view page memories", tabIndex: -1 });

function showMemories() {
  const own = session;
  const { client } = own;
  // Its row keeps its place, or the next would slide under a double click.
  const forget = (memory, row) => own.attempt(async () => {
    await client.request("DELETE", `${client.customerPath}/memories/${memory.id}`);
    row.style.minHeight = `${row.offsetHeight}px`;
    row.replaceChildren(h("small", { role: "status" }, labels.deleted));
  });
  const erase = () => confirm(labels.erase_question) && own.attempt(async () => {
    await client.request("DELETE", client.customerPath);
    own.forgetUnsent();
    inBrowser.set(`conversation:${own.key}`, null);
    begin(client.isSignedIn ? client.token : null, { notice: labels.erased });
    input.focus();
  });
  const item = (memory) => h("li", {}, h("span", { dir: "auto" }, memory.text),
    Object.assign(button(labels.delete, ({ target, detail }) => detail < 2 && forget(memory, target.parentElement), "link"), { ariaLabel: `${labels.delete}: ${memory.text}` }));

  return own.attempt(async () => {
    const held = [];
    for (let after = client.token && "0"; after; ) {
      const page = await client.json("GET", `${client.customerPath}/memories?after=${after}`);
      held.push(...page.memories);
      after = page.next;
    }
    memoriesView.replaceChildren(
      h("h3", {}, labels.memories_title),
      held.length ? h("ul", {}, held.map(item)) : h("p", { className: "empty" }, labels.no_memories),
      client.token ? button(labels.erase, erase, "erase") : "",
    );
    showView(memoriesView);
  });
}
