// A desktop notification and a sound, for those who want them, when a customer of theirs writes.
const key = (name) => `frontdesk-alerts:${document.body.dataset.operator}:${name}`;
const isOn = (name) => localStorage.getItem(key(name)) === "on";
let audio;
let isFirstLook = true;

export const wantsAlerts = () => isOn("notify") || isOn("sound");

export function setUpAlerts() {
  const menu = document.getElementById("alerts");
  if (!menu) return;
  menu.hidden = false;
  for (const box of menu.querySelectorAll("input")) {
    box.checked = isOn(box.name);
    box.onchange = async () => {
      if (box.checked && box.name === "notify") {
        box.checked = (await window.Notification?.requestPermission()) === "granted";
        menu.querySelector(".bad").hidden = box.checked;
      }
      if (box.checked && box.name === "sound") chime();
      localStorage.setItem(key(box.name), box.checked ? "on" : "");
    };
  }
}

// The tabs share the list of what has been seen, so that only one of them announces a message.
export function announce(news) {
  const seen = JSON.parse(localStorage.getItem(key("seen"))) ?? [];
  localStorage.setItem(key("seen"), JSON.stringify(news.map(({ id }) => id)));
  const onScreen = document.hasFocus() && document.querySelector("[data-conversation]")?.dataset.conversation;
  const fresh = isFirstLook ? [] : news.filter(({ id, conversation }) => !seen.includes(id) && conversation !== onScreen);
  isFirstLook = false;
  if (fresh.length && isOn("sound")) chime();
  for (const { conversation, name, text } of isOn("notify") ? fresh.toReversed() : []) {
    new Notification(name, { body: text, tag: conversation, renotify: true }).onclick = () => {
      focus();
      location.assign(new URL(`../../console/inbox/${conversation}`, import.meta.url));
    };
  }
}

function chime() {
  audio ??= new AudioContext();
  audio.resume();
  const [tone, volume, now] = [audio.createOscillator(), audio.createGain(), audio.currentTime];
  tone.frequency.setValueAtTime(660, now);
  tone.frequency.setValueAtTime(880, now + 0.12);
  volume.gain.setValueAtTime(0.15, now);
  volume.gain.exponentialRampToValueAtTime(0.001, now + 0.5);
  tone.connect(volume).connect(audio.destination);
  tone.start(now);
  tone.stop(now + 0.5);
}
