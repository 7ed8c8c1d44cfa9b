// The pages work without this script, which keeps them fresh and spares their reloads.
import { setUpAlerts } from "./console/alerts.js";
import { setUpComposer } from "./console/composer.js";
import { guardForms } from "./console/forms.js";
import { watchPage } from "./console/live.js";
import { keepTyping } from "./console/typing.js";
import { tellZone } from "./console/zone.js";

tellZone();
guardForms();
if (document.body.dataset.operator) {
  keepTyping();
  if (document.getElementById("reply")) setUpComposer();
  setUpAlerts();
  watchPage();
}
