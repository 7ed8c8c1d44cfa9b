// The server writes times in UTC.
const brief = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", hour: "numeric", minute: "2-digit" });
const full = new Intl.DateTimeFormat(undefined, { dateStyle: "full", timeStyle: "long" });

export function showLocalTimes(part) {
  for (const time of part.querySelectorAll("time[datetime*=T]")) {
    const moment = new Date(time.dateTime);
    time.textContent = brief.format(moment);
    time.title = full.format(moment);
  }
}
