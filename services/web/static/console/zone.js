// The server shows times, and cuts days, in the zone that this cookie names.
export function tellZone() {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const cookie = `frontdesk-zone=${encodeURIComponent(timeZone)}`;
  const isTold = () => document.cookie.split("; ").includes(cookie);
  if (isTold()) return;
  document.cookie = `${cookie}; path=${new URL("../../console", import.meta.url).pathname}; max-age=31536000; samesite=lax`;
  const isInAnotherZone = document.body.dataset.operator && document.documentElement.dataset.zone !== timeZone;
  if (isTold() && isInAnotherZone) location.reload();
}
