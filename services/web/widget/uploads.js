// A conversation's files on their way. A page cannot keep a file for the next, so only its name outlives a reload.

class Upload {
  share = 0; // that has been sent
  failure = null;

  // `namesakes` is how many files of its name the conversation had before it.
  constructor({ name, namesakes }, file = null) {
    Object.assign(this, { id: newId(), name, namesakes, file });
    if (!file) this.failure = labels.upload_interrupted;
  }

  toJSON() {
    return { name: this.name, namesakes: this.namesakes };
  }

  isAmong(attachments) {
    return attachments.filter(({ name }) => name === this.name).length > this.namesakes;
  }
}

function uploadRow(upload) {
  const { current } = session;
  const retry = () => (upload.file ? current.upload(upload) : picker.click());
  const state = upload.failure
    ? h("p", { className: "failure" }, h("span", {}, upload.failure),
      button(labels.retry, thenType(retry), "link"), button(labels.without_file, thenType(() => current.dropUpload(upload)), "link"))
    : h("progress", { value: upload.share, ariaLabel: upload.name });
  return h("div", { className: "message user" }, h("div", { className: "text" }, plain(upload.name)), state);
}
