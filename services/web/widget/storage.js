// What the browser keeps. Some refuse storage; the chat then lasts as long as the page.

function storage(name) {
  const place = (key) => `frontdesk:${SERVER}:${key}`;
  return {
    get(key) {
      try { return window[name].getItem(place(key)); } catch { return null; }
    },
    set(key, value) {
      try { window[name][value ? "setItem" : "removeItem"](place(key), value); } catch { /* see above */ }
    },
  };
}

const inBrowser = storage("localStorage"); // a visitor's token, who is signed in, and the id of the last conversation
const inTab = storage("sessionStorage"); // unsent words, which must not wait for a shared computer's next user
