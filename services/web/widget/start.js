// Who the customer is, and putting the widget on the page.

let session;

// Tells this browser's other tabs which customer's chat to remove.
const otherTabs = new BroadcastChannel(`frontdesk:${SERVER}`);

function begin(token, { draft, notice = "" } = {}) {
  session?.end();
  session = new Session(token, draw);
  session.draft = [session.draft, draft].filter(Boolean).join("\n");
  session.follow(isInView);
  session.notice = notice;
  followsTheEnd = true;
  setView(chatView);
  session.changed();
}

function identify(given) {
  const token = String(given ?? "").trim();
  if (ownerOf(token)) return signIn(token);
  if (!token) return signOut();
  // What the signed-in customer had typed stays in this tab, for when a good token comes.
  console.error("Frontdesk was given a malformed token. It should be a JWT with `sub`, `aud` and `exp`.");
  if (!session || session.client.isSignedIn) begin(null);
  session.notice = labels.bad_token;
  session.changed();
}

function signIn(token) {
  if (session?.client.isSignedIn && session.key === ownerOf(token).key) return session.renew(token);
  const draft = session?.client.isSignedIn ? "" : session?.unsentText;
  session?.forgetUnsent();
  // Many sites sign out by loading a page with no token, so the visitor's chat has to go at sign-in.
  const visitor = ownerOf(keptVisitor());
  inBrowser.set("visitor", null);
  inTab.set("newcomer", null);
  if (visitor) {
    inBrowser.set(`conversation:${visitor.key}`, null);
    inTab.set(visitor.key, null);
    otherTabs.postMessage(visitor.key);
  }
  begin(token, { draft });
}

function signOut() {
  if (!session) return begin(null);
  if (!session.client.isSignedIn) return;
  otherTabs.postMessage(session.key);
  leave();
}

function leave() {
  session.forgetUnsent();
  begin(null);
}

identify(script.dataset.token);

otherTabs.onmessage = ({ data: key }) => {
  if (key !== session.key) return;
  if (!session.client.isSignedIn) inBrowser.set("visitor", null); // the message can come before the storage changes
  leave();
};
document.addEventListener("visibilitychange", () => document.hidden || session.poll(0));

if (document.readyState === "loading") await new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
(isInline ? document.querySelector(script.dataset.inline) : document.body).append(host);
start({ identify, open: () => setOpen(true), close: () => setOpen(false) });
