// Sending to one conversation. A message stays in the outbox until the transcript has it and its reply.

const RETRIES = 6;
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

class Conversation {
  queue = Promise.resolve();
  preview = null; // of the reply that is being written
  missed = 0; // replies that were streamed while nobody looked

  constructor(session, id = null, outbox = []) {
    this.session = session;
    this.client = session.client;
    this.transcript = new Transcript(this.client, id);
    this.outbox = outbox;
  }

  get id() {
    return this.transcript.id;
  }

  get isBlank() {
    return !this.id && !this.outbox.length;
  }

  get isSending() {
    return this.outbox.some((message) => !message.failure);
  }

  get unread() {
    return Math.max(this.transcript.unread, this.missed);
  }

  // The reply that waits for a yes or a no, or offers choices.
  get question() {
    const { last, ticket } = this.transcript;
    return (last?.awaits === "confirmation" || last?.choices?.length) && !ticket && !this.outbox.length ? last : null;
  }

  async sync() {
    if (!this.id || !this.client.token) return;
    const hadTicket = this.transcript.ticket;
    try {
      await this.transcript.load();
    } catch (error) {
      if (error.status !== 404) throw error;
      this.transcript = new Transcript(this.client, null); // it has expired, or been erased
    }
    if (hadTicket && !this.transcript.ticket && this === this.session.current) this.session.notice = labels.returned;
    this.session.changed();
  }

  async catchUp() {
    await this.sync();
    const { interrupted } = this.transcript;
    if (interrupted && !this.outbox.length) this.say(interrupted.content, { id: interrupted.client_id });
  }

  // Send one item at a time, since the first one creates the conversation.
  inTurn(task) {
    const done = this.queue.then(task);
    this.queue = done.catch(() => {});
    return done;
  }

  say(content, { id = newId(), handoff = false, answers = null } = {}) {
    const message = { id, content, handoff, answers, created_at: new Date().toISOString() };
    this.outbox.push(message);
    this.send(message);
  }

  // The id comes from the question, so that two tabs cannot both answer it.
  answer(content) {
    const { question } = this;
    if (question) this.say(content, { id: `answer-${question.id}`, answers: question.id });
  }

  send(message) {
    message.failure = null;
    this.session.notice = "";
    this.session.changed();
    this.inTurn(async () => {
      try {
        await this.deliver(message);
        this.takeBack(message);
      } catch (error) {
        message.failure = { status: error.status, reason: explain(error) };
      }
      this.preview = null;
      this.session.changed();
    });
  }

  takeBack(message) {
    this.outbox = this.outbox.filter((other) => other !== message);
  }

  // The server knows a resent message by its id, so trying again never doubles it.
  async deliver(message) {
    for (let tries = 1; ; tries++) {
      try {
        if (!(await this.isOutdated(message))) await this.stream(message);
        return;
      } catch (error) {
        if (error.status === 409 && message.answers) return this.sync();
        if (error.name === "AbortError" || tries > RETRIES) throw error;
        if (error.status === 404 && this.id) this.transcript = new Transcript(this.client, null);
        else if (error.status < 500) throw error;
        this.show({ to: message.id, status: labels.reconnecting });
        await sleep(500 * 2 ** tries);
      }
    }
  }

  // Another tab may have moved on, and a yes must not land on a question that this one never showed.
  async isOutdated({ id, answers }) {
    if (!answers) return false;
    await this.sync();
    return this.transcript.last?.id !== answers && !this.transcript.sent(id);
  }

  async stream(message) {
    const to = message.id;
    this.show(this.transcript.ticket ? null : { to, status: labels.working });
    for await (const { progress = {}, frontdesk } of this.client.say(this.id, message)) {
      message.isStored = true;
      if (progress.conversation_id) this.transcript.id = progress.conversation_id;
      if (progress.sources) this.preview = { ...this.preview, to, status: fill(labels.reading, { titles: progress.sources.join(", ") }) };
      if (progress.html) this.preview = { ...this.preview, to, html: { content: progress.html } };
      this.session.changed();
      if (!frontdesk) continue;
      await this.sync();
      if (!frontdesk.message_id) return; // a person has taken over
      this.missed++;
      return void dispatchEvent(new CustomEvent("frontdesk:reply", { detail: frontdesk }));
    }
    throw new Error("The stream ended early.");
  }

  show(preview) {
    this.preview = preview;
    this.session.changed();
  }

  // Returns why the assistant cannot read it, if so.
  attach(file) {
    return this.inTurn(async () => {
      const { client } = this;
      await client.ready();
      this.transcript.id ??= (await client.json("POST", `${client.customerPath}/conversations/new`)).id;
      const query = new URLSearchParams({ conversation_id: this.id, name: file.name });
      const { note } = await client.json("POST", `v1/attachments?${query}`, file);
      await this.sync();
      return note;
    });
  }
}
