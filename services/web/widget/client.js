// One customer's connection to the server.

// Whose token it is, or null if it is not a token. Only the server can tell whether it is genuine.
function ownerOf(token) {
  try {
    const payload = token.match(/^[\w-]+\.([\w-]+)\.[\w-]+$/)[1].replace(/-/g, "+").replace(/_/g, "/");
    const { sub, anonymous, attributes } = JSON.parse(new TextDecoder().decode(Uint8Array.from(atob(payload), (c) => c.charCodeAt(0))));
    const brands = [attributes?.brand ?? []].flat().map((brand) => String(brand).toLowerCase());
    return typeof sub === "string" && sub ? { name: sub, key: `${anonymous ? "visitor" : "customer"}:${sub}`, brands } : null;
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

  // As the server picks it: the page's, unless the token names others.
  get brand() {
    const brands = this.owner?.brands ?? [];
    return brands.length && !brands.includes(pagesBrand) ? brands[0] : pagesBrand;
  }

  get customerPath() {
    return `v1/customers/${encodeURIComponent(this.owner.name)}`;
  }

  // A visitor gets a token only when they first need one. Another tab may have got it meanwhile.
  async ready() {
    if (this.isSignedIn) return void (await (this.carrying ??= this.carryOver().finally(() => (this.carrying = null))));
    if ((this.token ??= keptVisitor())) return;
    const { token } = await (await this.send("POST", "v1/visitors")).json();
    this.token = keptVisitor() ?? token;
    inBrowser.set("visitor", this.token);
  }

  // What they wrote as a visitor becomes theirs. That token stays in this tab until the server has dealt with it.
  async carryOver() {
    const place = `visitor-of:${this.owner.key}`;
    const token = inTab.get(place);
    if (!token) return;
    try {
      await this.send("POST", "v1/visitors/sign-in", { token });
    } catch (error) {
      if (![400, 403].includes(error.status)) throw error;
    }
    inTab.set(place, null);
  }

  async request(method, path, body, onProgress) {
    await this.ready();
    return this.send(method, path, body, onProgress);
  }

  async send(method, path, body, onProgress) {
    const { token } = this;
    const isFile = body instanceof Blob;
    const response = await (isFile ? fetchWithProgress : fetch)(SERVER + path, {
      method,
      signal: this.ended.signal,
      headers: { Authorization: `Bearer ${token}`, "Content-Type": isFile ? "application/octet-stream" : "application/json" },
      body: isFile ? body : JSON.stringify(body),
      onProgress,
    });
    if (response.ok) return response;
    const { error } = await response.json().catch(() => ({}));
    if (response.status === 401) {
      if (this.token && this.token !== token) return this.send(method, path, body, onProgress); // renewed on the way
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

  async json(...request) {
    return (await this.request(...request)).json();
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
    const metadata = { conversation_id: conversation, message_id: id, handoff, with_html: true, shows_away: true, brand: pagesBrand };
    return this.events("POST", "v1/chat/completions", { messages: [{ role: "user", content }], stream: true, metadata });
  }
}

// fetch does not tell how much it has sent.
function fetchWithProgress(address, { method, headers, body, signal, onProgress }) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, address);
    for (const header of Object.entries(headers)) request.setRequestHeader(...header);
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onload = () => resolve(new Response(request.response, { status: request.status }));
    request.onerror = request.onabort = () => reject(new Error("The upload broke off."));
    signal.addEventListener("abort", () => request.abort());
    request.send(body);
  });
}

function explain({ status, message }) {
  if (status === 401) return labels.expired;
  if (status === 429) return labels.busy;
  return status < 500 ? message : labels.unreachable;
}
