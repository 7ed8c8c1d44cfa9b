// Making elements.

function h(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

const ICONS = {
  chat: "M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-7l-5 4v-4a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3zM8.5 11c2 2 5 2 7 0",
  close: "M6 6l12 12M18 6L6 18",
  back: "M14.5 5l-7 7 7 7",
  history: "M4 12a8 8 0 1 0 2.5-5.8L4 8.5M4 4v4.5h4.5M12 8v4.5l3 1.5",
  compose: "M11 5H7a3 3 0 0 0-3 3v9a3 3 0 0 0 3 3h9a3 3 0 0 0 3-3v-4M10 14l.7-3.2L18 3.5 20.5 6l-7.3 7.3z",
  send: "M12 19V5M6 11l6-6 6 6",
  clip: "M20 11l-8 8a5 5 0 0 1-7-7l8-8a3.3 3.3 0 0 1 5 5l-8 8a1.7 1.7 0 0 1-2.5-2.5L15 7",
  thumb: "M7 11v9H4v-9zM7 11l4-7c2 0 2.5 1.5 2 4l-.5 2H19c1 0 1.5 1 1.3 2l-1.6 6.5c-.2 1-1 1.5-2 1.5H7",
};

function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  path.setAttribute("d", ICONS[name]);
  svg.ariaHidden = "true";
  svg.append(path);
  return svg;
}

const button = (label, onclick, className = "") => h("button", { type: "button", onclick, className }, label);
const iconButton = (name, label, properties) => h("button", { type: "button", ariaLabel: label, title: label, ...properties }, icon(name));

const plain = (text) => text && h("p", { className: "plain", dir: "auto" }, text);

let policy;

// Only for the HTML that the server renders from Markdown. Everything else is added as text.
function rendered(html, markdown) {
  try {
    policy ??= window.trustedTypes?.createPolicy("frontdesk", { createHTML: (given) => given });
  } catch {
    return plain(markdown); // the site lists its Trusted Types policies, and ours is not one
  }
  return h("div", { className: "prose", dir: "auto", innerHTML: policy?.createHTML(html) ?? html });
}

// Rebuilds a part only when what it shows has changed, so that it keeps its focus and what was typed in it.
const drawnFrom = new WeakMap();

function redraw(part, state, children) {
  const signature = JSON.stringify(state);
  if (drawnFrom.get(part) === signature) return;
  drawnFrom.set(part, signature);
  part.replaceChildren(...children().filter(Boolean));
}
