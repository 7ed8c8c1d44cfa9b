// Who the customer is, and putting the widget on the page.

let session;

// Who is at this browser: a customer's key, or one of these. Every tab follows it.
const SIGNED_OUT = "signed out";
const UNKNOWN = "unknown"; // a customer's tab has loaded a page with no token, which may yet come
const otherTabs = new BroadcastChannel(`frontdesk:${SERVER}`);
let suspended = null; // this tab's token, while it is unknown whether its customer is still there

function announce(identity) {
  suspended = null;
  inTab.set("identity", ![SIGNED_OUT, UNKNOWN].includes(identity) && identity);
  inBrowser.set("identity", identity);
  otherTabs.postMessage(identity);
}

function follow(identity) {
  const { isSignedIn, token } = session.client;
  const mine = isSignedIn ? token : suspended;
  if (!identity || !mine) return;
  const { key } = ownerOf(mine);
  suspended = identity === UNKNOWN ? mine : null;
  if (identity === key) return isSignedIn || begin(mine);
  if (isSignedIn) begin(null);
  if (suspended) return;
  inTab.set(key, null);
  inTab.set("identity", null);
}

function begin(token, { draft, notice = "", conversation } = {}) {
  session?.end();
  session = new Session(token, draw);
  session.draft = [session.draft, draft].filter(Boolean).join("\n");
  if (conversation) session.open(conversation);
  session.follow(isInView);
  dress();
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
  if (inTab.get("identity")) announce(UNKNOWN);
  if (!session || session.client.isSignedIn) begin(null);
  session.notice = labels.bad_token;
  session.changed();
}

function signIn(token) {
  announce(ownerOf(token).key);
  if (session?.client.isSignedIn && session.key === ownerOf(token).key) {
    session.renew(token);
    return void dress();
  }
  const draft = session?.client.isSignedIn ? "" : session?.unsentText;
  session?.forgetUnsent();
  // Many sites sign out by loading a page with no token, so the visitor's token has to go at sign-in.
  const visitor = ownerOf(keptVisitor());
  const conversation = visitor && ((session?.key === visitor.key && session.current.id) || inBrowser.get(`conversation:${visitor.key}`));
  if (visitor) inTab.set(`visitor-of:${ownerOf(token).key}`, keptVisitor());
  inBrowser.set("visitor", null);
  inTab.set("newcomer", null);
  if (visitor) {
    inBrowser.set(`conversation:${visitor.key}`, null);
    inTab.set(visitor.key, null);
  }
  begin(token, { draft, conversation });
}

function signOut() {
  if (!session) {
    if (inTab.get("identity")) announce(UNKNOWN);
    return begin(null);
  }
  announce(SIGNED_OUT);
  if (session.client.isSignedIn) leave();
}

function leave() {
  session.forgetUnsent();
  begin(null);
}

identify(script.dataset.token);
otherTabs.onmessage = ({ data: identity }) => {
  const { isSignedIn, token } = session.client;
  if (!isSignedIn && token && identity.startsWith("customer:")) {
    inBrowser.set("visitor", null); // the message can come before the storage changes
    leave();
  }
  follow(identity);
};
// A tab that was frozen, or kept for the Back button, has missed those messages.
const catchUp = () => follow(inBrowser.get("identity"));
addEventListener("pageshow", ({ persisted }) => persisted && catchUp());
document.addEventListener("visibilitychange", () => {
  if (document.hidden) return;
  catchUp();
  session.poll(0);
});

if (document.readyState === "loading") await new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
(isInline ? document.querySelector(script.dataset.inline) : document.body).append(host);
start({ identify, open: () => setOpen(true), close: () => setOpen(false) });
