"""The part of the made-up shop that is an MCP server. Like many a real one, it leaves the return policy to its caller."""

from datetime import timedelta
from typing import Any, Literal

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.transport_security import TransportSecuritySettings
from starlette.types import Receive, Scope, Send

from services.demo.orders import RETURNED, Return, find_order, orders_of, shop_day


def _server() -> MCPServer:
    server = MCPServer("Lampwick", log_level="WARNING")

    @server.tool()
    async def orders(customer_id: str) -> list[dict[str, Any]]:
        """A customer's orders, the newest first."""
        return [
            {
                "number": order.number,
                "item": order.item,
                "total": order.total,
                "on_sale": order.on_sale,
                "returned": order.status == RETURNED,
                "delivered_on": order.days_here and str(shop_day() - timedelta(order.days_here)),
            }
            for order in orders_of(customer_id)
        ]

    @server.tool()
    async def start_return(
        customer_id: str,
        order: str,
        reason: str,
        refund: Literal["card", "credit"],
        collection: str | None = None,
    ) -> dict[str, str]:
        """Without a day of collection, the customer gets a label."""
        if (found := find_order(customer_id, order)) is None or found.status == RETURNED:
            raise ToolError(f"You have no order {order} that could be returned.")
        found.status, found.sent_back = RETURNED, Return(reason, refund, collection)
        how = (
            "The courier will bring the label."
            if collection
            else "Your prepaid label is on its way by e-mail."
        )
        return {"message": f"The return of order {found.number} has started. {how}"}

    return server


async def serve(scope: Scope, receive: Receive, send: Send) -> None:
    """It keeps no session, so each request has a server of its own."""
    server = _server()
    any_host = TransportSecuritySettings(enable_dns_rebinding_protection=False)  # the signature guards it
    server.streamable_http_app(json_response=True, stateless_http=True, transport_security=any_host)
    async with server.session_manager.run():
        await server.session_manager.handle_request(scope, receive, send)
