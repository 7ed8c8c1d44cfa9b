// All that belongs to one customer. Another customer gets a new Session, so nothing carries over.

const TICK_MS = 1500;
// Ticks from one poll to the next. Without a ticket, only a person stepping in can bring news.
const IDLE_CONVERSATION = 8;
const LIVE_LIST = 4;
const IDLE_LIST = 40;

class Session {
  listed = []; // the server's list of their conversations
  notice = "";

  constructor(token, onChange) {
    this.client = new Client(token);
    this.onChange = onChange;
    const { draft = "", opened = [{ id: inBrowser.get(`conversation:${this.key}`) }] } = JSON.parse(inTab.get(this.key)) ?? {};
    this.draft = draft;
    this.opened = opened.map(({ id, outbox, uploads }) => new Conversation(this, id, outbox, uploads)); // the first is on screen
    this.savedAs = this.key;
  }

  get key() {
    return this.client.owner?.key ?? "newcomer";
  }

  get current() {
    return this.opened[0];
  }

  get isOver() {
    return this.client.ended.signal.aborted;
  }

  get others() {
    return this.listed.filter(({ id }) => id !== this.current.id);
  }

  changed() {
    if (this.isOver) return;
    this.save();
    this.onChange();
  }

  save() {
    if (this.savedAs !== this.key) inTab.set(this.savedAs, null); // a newcomer has got a token
    this.savedAs = this.key;
    const kept = this.opened.filter((each) => each === this.current || each.hasUnsent);
    const isUnused = !this.client.token && !this.draft && kept.every((each) => each.isBlank);
    inTab.set(this.key, !isUnused && JSON.stringify({ draft: this.draft, opened: kept.map(({ id, outbox, uploads }) => ({ id, outbox, uploads })) }));
    if (this.client.token && this.lastSaved !== this.current.id) inBrowser.set(`conversation:${this.key}`, this.current.id);
    this.lastSaved = this.current.id;
  }

  // What they have written and the server does not have.
  get unsentText() {
    const unsent = this.opened.flatMap(({ outbox }) => outbox).filter(({ isStored, handoff }) => !isStored && !handoff);
    return [...unsent.map(({ content }) => content), this.draft].filter(Boolean).join("\n");
  }

  end() {
    this.client.ended.abort();
  }

  forgetUnsent() {
    inTab.set(this.savedAs, null);
  }

  // Runs a customer's action, and tells them if it fails.
  async attempt(action) {
    this.notice = "";
    try {
      await action();
    } catch (error) {
      this.notice = explain(error);
    }
    this.changed();
  }

  renew(token) {
    if (token === this.client.token) return;
    this.client.token = token;
    this.notice = "";
    this.resend(({ failure }) => failure?.status === 401);
    this.poll(0);
  }

  resend(test) {
    for (const conversation of this.opened) for (const message of conversation.outbox.filter(test)) conversation.send(message);
  }

  // With null, the conversation that has not begun.
  open(id) {
    const next = this.opened.find((each) => each.id === id) ?? new Conversation(this, id);
    this.opened = [next, ...this.opened.filter((each) => each !== next)];
    this.notice = "";
    this.changed();
    this.poll(0);
  }

  startAnother() {
    const { id, transcript, isSending } = this.current;
    // Closing it lets the assistant learn from it now.
    if (id && !transcript.ticket && !isSending) this.client.request("POST", `${transcript.path}/close`).catch(() => {});
    this.open(null);
  }

  markRead() {
    const { current } = this;
    current.missed = 0;
    for (const each of this.listed) if (each.id === current.id) each.unread = 0;
    current.transcript.markRead().catch(() => {}); // the next poll finds it unread again
  }

  async list() {
    const { client } = this;
    if (client.token) this.listed = (await client.json("GET", `${client.customerPath}/conversations/recent`)).conversations;
  }

  async follow(isInView) {
    this.resend(({ failure }) => !failure || failure.status === 401);
    await this.poll(0);
    for (let tick = 1; !this.isOver; tick++) {
      await sleep(TICK_MS);
      if (!document.hidden) await this.poll(tick, isInView());
    }
  }

  // At tick 0 everything is due.
  async poll(tick, isInView = true) {
    if (this.client.isRefused) return;
    const { current } = this;
    const { transcript, isSending } = current;
    const isListedWithNews = this.listed.some(({ id, unread }) => id === transcript.id && unread > transcript.unread);
    const isConversationDue = !isSending && (transcript.awaitsNews || isListedWithNews || (isInView && tick % IDLE_CONVERSATION === 0));
    const listEvery = this.others.some(({ ticket }) => ticket) ? LIVE_LIST : IDLE_LIST;
    const isListDue = tick % listEvery === 0 && (this.listed.length || transcript.id);
    try {
      if (!tick || isConversationDue) await current.catchUp();
      if (!tick || isListDue) await this.list();
    } catch { /* the next poll tries again */ }
    this.changed();
  }
}
