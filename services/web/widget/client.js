// One customer's connection to the server.

// Whose token it is, or null if it is not a token. Only the server can tell whether it is genuine.
function ownerOf(token) {
  try {
    const payload = token.match(/^[\w-]+\.([\w-]+)\.[\w-]+$/)[1].replace(/-/g, "+").replace(/_/g, "/");
    const { sub, anonymous } = JSON.parse(new TextDecoder().decode(Uint8Array.from(atob(payload), (c) => c.charCodeAt(0))));
    return typeof sub === "string" && sub ? { name: sub, key: `${anonymous ? "visitor" : "customer"}:${sub}` } : null;
  } catch {
    return null;
  }
}

const keptVisitor = () => (ownerOf(inBrowser.get("visitor")) ? inBrowser.get("visitor") : null);

class Client {
  ended = new AbortController();
  refused = null; // the signed-in token that the server last turned down

  constructor(token) {
    this.isSignedIn = Boolean(token);
    this.token = token ?? keptVisitor();
  }

  get owner() {
    return ownerOf(this.token);
  }

  get isRefused() {
    return this.isSignedIn && this.refused === this.token;
  }

  get customerPath() {
    return `v1/customers/${encodeURIComponent(this.owner.name)}`;
  }

  // A visitor gets a token only when they first need one. Another tab may have got it meanwhile.
  async ready() {
    if ((this.token ??= keptVisitor())) return;
    const { token } = await (await this.send("POST", "v1/visitors")).json();
    this.token = keptVisitor() ?? token;
    inBrowser.set("visitor", this.token);
  }

  async request(method, path, body) {
    await this.ready();
    return this.send(method, path, body);
  }

  async send(method, path, body) {
    const { token } = this;
    const isFile = body instanceof Blob;
    const response = await fetch(SERVER + path, {
      method,
      signal: this.ended.signal,
      headers: { Authorization: `Bearer ${token}`, "Content-Type": isFile ? "application/octet-stream" : "application/json" },
      body: isFile ? body : JSON.stringify(body),
    });
    if (response.ok) return response;
    const { error } = await response.json().catch(() => ({}));
    if (response.status === 401) {
      if (this.token && this.token !== token) return this.send(method, path, body); // renewed on the way
      if (!this.isSignedIn) this.dropVisitor(token);
      this.refused = token;
      dispatchEvent(new CustomEvent("frontdesk:expired"));
    }
    throw Object.assign(new Error(error?.message ?? response.statusText), { status: response.status });
  }

  // Throws an error with no status, so that a message is tried again, under a new token.
  dropVisitor(token) {
    if (keptVisitor() === token) inBrowser.set("visitor", null);
    this.token = null;
    throw new Error("The visitor's token has run out.");
  }

  async json(method, path, body) {
    return (await this.request(method, path, body)).json();
  }

  async *events(method, path, body) {
    const reader = (await this.request(method, path, body)).body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", part; !(part = await reader.read()).done; ) {
      const lines = (rest + part.value).split("\n");
      rest = lines.pop();
      for (const line of lines.filter((line) => line.startsWith("data: {"))) {
        const event = JSON.parse(line.slice(6));
        if (event.error) throw new Error(event.error.message);
        yield event;
      }
    }
  }

  say(conversation, { id, content, handoff }) {
    const metadata = { conversation_id: conversation, message_id: id, handoff, with_html: true };
    return this.events("POST", "v1/chat/completions", { messages: [{ role: "user", content }], stream: true, metadata });
  }
}

function explain({ status, message }) {
  if (status === 401) return labels.expired;
  if (status === 429) return labels.busy;
  return status < 500 ? message : labels.unreachable;
}
