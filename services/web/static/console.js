// The pages work without this script, which keeps them fresh and spares their reloads.
import { watchPage } from "./console/live.js";
import { guardForms } from "./console/forms.js";
import { showLocalTimes } from "./console/times.js";
import { setUpComposer } from "./console/composer.js";
import { forgetTyping } from "./console/typing.js";
import { guardUpload } from "./console/upload.js";

if (document.body.dataset.operator) watchPage();
showLocalTimes(document);
guardForms();
if (document.getElementById("reply")) setUpComposer();
if (document.getElementById("upload")) guardUpload(document.getElementById("upload"));
document.getElementById("sign-out")?.addEventListener("submit", forgetTyping);
