"""How large a document may be, however it arrives."""

MAX_DOCUMENT_BYTES = 25 * 2**20
TOO_LARGE = f"Too large: a document may have {MAX_DOCUMENT_BYTES >> 20} MB. Split it."
SHELL = (
    "Empty: the page draws its text with JavaScript, which is not run. Add an export of the articles instead."
)
