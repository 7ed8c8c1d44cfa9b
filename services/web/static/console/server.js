// Requests from the page. If the server is away or the sign-in has expired, the page says so.
const [signedOut, offline] = ["signed-out", "offline"].map((id) => document.getElementById(id));
document.getElementById("sign-in-again").href = location.pathname + location.search; // which signing in returns to

// Gives the response's status, where it leads, its text and its page; or nothing.
export async function request(address, options) {
  try {
    const response = await fetch(address, { ...options, redirect: "manual", headers: { "X-In-Place": "1" } });
    signedOut.hidden = response.type !== "opaqueredirect";
    offline.hidden = response.status < 500;
    if (!signedOut.hidden) return;
    const { ok, status, headers } = response;
    const text = await response.text();
    const page = new DOMParser().parseFromString(headers.get("Content-Type")?.includes("html") ? text : "", "text/html");
    // The CSRF token changes when the operator signs in again in another tab.
    const token = page.querySelector("[name=csrf]")?.value;
    if (token) for (const field of document.getElementsByName("csrf")) field.value = token;
    return { ok, status, leadsTo: headers.get("Location"), text, page };
  } catch {
    offline.hidden = false;
  }
}

export const whyNoAnswer = () => (signedOut.hidden ? "That did not get through. Try again." : "Your sign-in has expired. Sign in again, and what you wrote will be here.");
