// The server's copy of one conversation, which is the truth.

class Transcript {
  messages = [];
  attachments = [];
  ticket = null;
  satisfaction = null;
  unread = 0;
  awaitsNews = true;
  asked = 0; // requests are numbered, since they can overtake each other
  answered = 0;

  constructor(client, id) {
    this.client = client;
    this.id = id; // null until the first message
  }

  get path() {
    return `v1/conversations/${this.id}`;
  }

  get last() {
    return this.messages.at(-1);
  }

  // The message whose tab was closed in mid-reply.
  get interrupted() {
    const { last } = this;
    return !this.awaitsNews && last?.role === "user" && last.client_id && !last.left_to_people ? last : null;
  }

  // A reply's place is kept right after its question, and the assistant can fill it late, after a hand-back.
  get settledPosition() {
    const lastOf = (test) => this.messages.findLast(test)?.position ?? 0;
    const reply = lastOf(({ role }) => role !== "user");
    return this.ticket ? reply : Math.min(reply, lastOf(({ role }) => role === "user"));
  }

  sent(clientId) {
    return this.messages.find((message) => message.client_id === clientId);
  }

  hasReplyTo(clientId) {
    const question = this.sent(clientId);
    return this.messages.some(({ position }) => position === question?.position + 1);
  }

  async load() {
    const [number, after] = [++this.asked, this.settledPosition];
    const stored = await this.client.json("GET", `${this.path}?html=true&after=${after}`);
    if (number < this.answered) return;
    this.answered = number;
    this.messages = [...this.messages.filter(({ position }) => position <= after), ...stored.messages];
    this.attachments = stored.attachments;
    // Once more after a ticket has ended, since a hand-back has the waiting question answered.
    this.awaitsNews = Boolean(stored.answering || stored.ticket || this.ticket);
    this.ticket = stored.ticket;
    this.satisfaction = stored.satisfaction;
    this.unread = stored.unread;
  }

  async markRead() {
    if (!this.unread || !this.last) return;
    this.unread = 0;
    await this.client.request("PUT", `${this.path}/read`, { position: this.last.position });
  }

  // The messages in their order, and each file where it was attached.
  entries() {
    const entries = [...this.messages];
    for (const { name, ...file } of this.attachments) {
      const place = entries.findIndex((entry) => new Date(entry.created_at) > new Date(file.created_at));
      entries.splice(place < 0 ? entries.length : place, 0, { ...file, role: "user", content: fill(labels.attached, { name }) });
    }
    return entries;
  }
}
