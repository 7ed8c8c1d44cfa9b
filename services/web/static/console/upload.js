// Asks before an upload replaces a document of the same name.
export function guardUpload(form) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const { files, csrf, replace } = form.elements;
    const body = new URLSearchParams([["csrf", csrf.value], ...[...files.files].map(({ name }) => ["names", name])]);
    // If this fails, the server refuses the upload with its reason.
    const taken = await fetch(new URL("taken", form.action), { method: "POST", body }).then((reply) => reply.json()).catch(() => []);
    if (taken.length && !confirm(`Replace what is there?\n\n${taken.slice(0, 20).join("\n")}`)) return;
    replace.value = taken.length > 0;
    form.submit();
  });
}
