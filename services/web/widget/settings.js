// Fetches the widget's looks and labels. The later files run once they have arrived.

const script = document.currentScript;
const SERVER = new URL(".", script.src).href;
const isInline = Boolean(script.dataset.inline);

// The page may call these at once, so each call waits for start.js.
let start;
const started = new Promise((resolve) => (start = resolve));
const once = (name) => (argument) => started.then((widget) => widget[name](argument));
window.Frontdesk = { identify: once("identify"), open: once("open"), close: once("close") };

async function settingsFor(brand = "") {
  const language = script.dataset.language || document.documentElement.lang || navigator.language;
  const response = await fetch(`${SERVER}v1/widget?${new URLSearchParams({ language, brand })}`);
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

const settings = await new Promise((resolve) => {
  settingsFor(script.dataset.brand).then(resolve, () => console.error(`Frontdesk did not answer. Is ${location.origin} in FRONTDESK_ALLOWED_ORIGINS?`));
});
if (script.dataset.brand && !settings.brand) console.error(`Frontdesk's profile has no brand named ${script.dataset.brand}.`);
const pagesBrand = settings.brand;

const { labels } = settings;
const fill = (label, values) => label.replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);
// A regional form of the language, if the browser prefers one, decides the order of day and month.
const locale = navigator.languages.find((tag) => tag.split("-")[0] === settings.language) ?? settings.language;

function localTime(moment, day = { day: "numeric", month: "short" }) {
  const isToday = new Date(moment).toDateString() === new Date().toDateString();
  return new Date(moment).toLocaleString(locale, { ...(!isToday && day), hour: "numeric", minute: "2-digit" });
}
