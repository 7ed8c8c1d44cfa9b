"""A customer at the widget, on a shop's page."""

from playwright.sync_api import expect

from tests.support.running import token

ANSWER = "Refunds take 5 to 7 business days."
GREETING = "Hello! How can I help?"
PHONE = {"viewport": {"width": 360, "height": 667}}


class Widget:
    def __init__(self, page, shop, front):
        self.page, self.shop, self.front = page, shop, front
        self.log = page.get_by_role("log")
        self.texts = self.log.locator(".text")
        self.box = page.locator(".box textarea")
        self.launcher = page.locator(".launcher")
        self.notice = page.locator(".notice")

    def load(self, customer=None, attributes=""):
        self.shop.server = self.front.url
        self.shop.attributes = f'{attributes} data-token="{token(customer)}"' if customer else attributes
        self.page.goto(self.shop.url)
        return self

    def open(self, customer=None, attributes=""):
        self.load(customer, attributes).launcher.press("Enter")
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def say(self, text):
        self.box.fill(text)
        self.box.press("Enter")

    def ask(self, text):
        self.say(text)
        self.settle()

    def settle(self):
        """Wait until the server has dealt with every message, and the widget shows the result."""
        is_empty = "() => Object.values(sessionStorage).every((kept) => !kept.includes('outbox\":[{'))"
        self.page.wait_for_function(is_empty, polling=100)

    def identify(self, credential=None):
        self.page.evaluate("token => Frontdesk.identify(token)", credential)

    def ask_for_a_person(self, customer):
        """Returns the path of the ticket."""
        self.button("Talk to a person").click()
        self.settle()
        expect(self.page.locator(".waiting")).to_contain_text("Waiting for a person")
        [ticket] = [each for each in self.front.tickets() if each["customer"] == customer]
        return f"/v1/tickets/{ticket['id']}"

    def stored(self, customer):
        """What the server has of the customer's own messages."""
        messages = self.front.call("GET", f"/v1/customers/{customer}/export")["messages"]
        return [message["content"] for message in messages if message["role"] == "user"]
