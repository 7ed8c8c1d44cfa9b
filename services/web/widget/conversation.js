// Sending to one conversation. A message stays in the outbox until the transcript has it and its reply.

const RETRIES = 6;
const CONFIRMING_MS = 5000;
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

class Conversation {
  queue = Promise.resolve();
  preview = null; // of the reply that is being written
  missed = 0; // replies that were streamed while nobody looked

  constructor(session, id = null, outbox = [], uploads = []) {
    this.session = session;
    this.client = session.client;
    this.transcript = new Transcript(this.client, id);
    this.uploads = uploads.map((each) => new Upload(each));
    // If the server has a confirmation from before the reload, the transcript will show it.
    this.outbox = outbox.filter(({ answers, confirms, isStored }) => isStored || !(confirms && answers));
    for (const message of this.outbox) if (message.confirms && !message.isStored) message.failure = { reason: labels.unreachable };
  }

  get id() {
    return this.transcript.id;
  }

  get isBlank() {
    return !this.id && !this.hasUnsent;
  }

  get hasUnsent() {
    return this.outbox.length + this.uploads.length > 0;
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
    return (last?.awaits === "confirmation" || last?.choices?.length) && !ticket && !this.hasUnsent ? last : null;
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
    for (const upload of this.uploads) if (upload.failure && upload.isAmong(this.transcript.attachments)) this.dropUpload(upload);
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
    const { last, ticket } = this.transcript;
    const confirms = last?.awaits === "confirmation" && !ticket && !this.isSending; // or declines, which only the server can tell
    const message = { id, content, handoff, answers, confirms, created_at: new Date().toISOString() };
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
        if (!message.isStored && this.uploads.some(({ failure }) => failure)) {
          message.failure = { isHeld: true, reason: labels.waits_for_file };
        } else {
          await this.deliver(message);
          this.takeBack(message);
        }
      } catch (error) {
        this.fail(message, error);
      }
      this.preview = null;
      this.session.changed();
    });
  }

  // A confirmation is never sent later by itself, since the customer may have changed their mind by then.
  fail(message, error) {
    const isWithdrawn = message.confirms && !message.isStored;
    message.failure = { status: isWithdrawn ? undefined : error.status, reason: explain(error) };
    if (!isWithdrawn || !message.answers) return;
    this.takeBack(message); // its buttons come back
    this.session.notice = `${labels.not_sent} ${explain(error)}`;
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
        if (error.name === "AbortError" || tries > RETRIES || (message.confirms && !message.isStored)) throw error;
        if (error.status === 404 && this.id) this.transcript = new Transcript(this.client, null);
        else if (error.status < 500) throw error;
        this.show({ to: message.id, status: labels.reconnecting });
        await sleep(500 * 2 ** tries);
      }
    }
  }

  // Another tab may have moved on, and a yes must not land on a question that this one never showed.
  async isOutdated({ id, answers, confirms }) {
    if (!answers && !confirms) return false;
    const stalls = new Promise((_, reject) => confirms && setTimeout(reject, CONFIRMING_MS, new Error("No answer.")));
    await Promise.race([this.sync(), stalls]);
    return answers && this.transcript.last?.id !== answers && !this.transcript.sent(id);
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

  attach(file) {
    const { name } = file;
    const interrupted = this.uploads.find((each) => !each.file && each.name === name);
    const namesakes = [...this.transcript.attachments, ...this.uploads].filter((each) => each.name === name).length;
    if (!interrupted) this.uploads.push(new Upload({ name, namesakes }, file));
    this.upload(interrupted ? Object.assign(interrupted, { file }) : this.uploads.at(-1));
  }

  upload(upload) {
    const { client, session } = this;
    const show = (state) => {
      Object.assign(upload, state);
      session.changed();
    };
    show({ share: 0, failure: null });
    this.inTurn(async () => {
      try {
        await client.ready();
        this.transcript.id ??= (await client.json("POST", `${client.customerPath}/conversations/new`)).id;
        const query = new URLSearchParams({ conversation_id: this.id, name: upload.name });
        const { note, ...stored } = await client.json("POST", `v1/attachments?${query}`, upload.file, (share) => show({ share }));
        if (!upload.isAmong(this.transcript.attachments)) this.transcript.attachments.push({ ...stored, created_at: new Date().toISOString() });
        this.dropUpload(upload);
        session.notice ||= note; // why the assistant cannot read it, if so
        session.changed();
      } catch (error) {
        show({ failure: explain(error) });
      }
    });
  }

  // The messages that waited for it go once no other file has failed.
  dropUpload(upload) {
    this.uploads = this.uploads.filter((other) => other !== upload);
    for (const message of this.outbox.filter(({ failure, confirms }) => failure?.isHeld && !confirms)) this.send(message);
    this.session.changed();
  }
}
