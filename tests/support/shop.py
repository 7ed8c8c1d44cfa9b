"""A company's API that notes each request, and a profile with actions that call it."""

import threading
from types import SimpleNamespace

from tests.support.http import StandIn

PROFILE = """
[[actions]]
name = "change_address"
description = "Have an order delivered to a different address."
examples = ["Change my delivery address", "Send order 4471 to 12 High Street"]
method = "put"
url = "URL/orders/{order}/address?for={customer}"
confirm = "Shall I send order {order} to {address}?"
parameters.properties.order = { type = "string", description = "The order's number" }
parameters.properties.address = { type = "string", description = "The new address" }

[[actions]]
name = "resend_invoice"
description = "Send the last invoice again."
examples = ["Resend my invoice", "Please send my invoice again"]
url = "URL/invoices"
confirm = "Shall I send your last invoice again?"
timeout = 60

[[actions]]
name = "close_account"
description = "Close the account."
examples = ["Close my account"]
method = "DELETE"
url = "URL/accounts/{customer}"
confirm = "Shall I close the account of {customer}?"
approval = true

[[lookups]]
name = "order"
description = "The status of one order."
examples = ["Where is order 4471?", "Has order 2038 shipped?"]
url = "URL/orders"
tell = "*"
parameters = { required = ["number"], properties.number = { type = "integer" } }
"""


class CompanyApi(StandIn):
    def __init__(self):
        self.requests = []
        self.reply = {"message": "It is on its way."}, 200
        self.is_answering = threading.Event()
        self.is_answering.set()

    def write_profile(self, folder):
        (folder / "profile.toml").write_text(PROFILE.replace("URL", self.url))
        return folder / "profile.toml"

    def handle(self, exchange):
        request = {"method": exchange.command, "path": exchange.path, "headers": exchange.headers}
        self.requests.append(SimpleNamespace(**request, body=exchange.body))
        self.is_answering.wait()
        exchange.answer(*self.reply)
