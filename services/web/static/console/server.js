// Requests from the page. If the server is away or the sign-in has expired, the page says so.
const [signedOut, offline] = ["signed-out", "offline"].map((id) => document.getElementById(id));

// Gives the response's status and its page, or nothing.
export async function request(address, options) {
  try {
    const response = await fetch(address, { ...options, redirect: "manual", headers: { "X-In-Place": "1" } });
    signedOut.hidden = response.type !== "opaqueredirect";
    offline.hidden = response.status < 500;
    if (signedOut.hidden) return { ok: response.ok, status: response.status, page: new DOMParser().parseFromString(await response.text(), "text/html") };
  } catch {
    offline.hidden = false;
  }
}
