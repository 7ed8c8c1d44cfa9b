"""An operator at the console."""


def visit(page, reply):
    page.goto(f"/console/inbox/{reply.conversation_id}")
    return page.get_by_role("textbox", name="Reply"), page.get_by_role("log")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def queue(page):
    return page.locator("#queue li a")


def replies(front, reply):
    return [text for role, text in front.transcript(reply) if role == "operator"]
