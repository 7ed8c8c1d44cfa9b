"""Commands that run the services."""

import gc
import logging
import os
import signal
import sys
from collections.abc import Collection
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import click

SERVICES = ("api", "worker", "ingest")

port_option = click.option("--port", default=8080, show_default=True, type=click.IntRange(0, 65535))
demo_option = click.option(
    "--demo",
    is_flag=True,
    envvar="FRONTDESK_DEMO",
    show_envvar=True,
    help="Load a made-up shop, at which anyone can sign in. It is removed by a start without this.",
)


@click.command()
@port_option
@demo_option
def up(port: int, demo: bool) -> None:
    """Run everything in one process, on loopback. Starts Ollama and gets the model if need be."""
    _run(SERVICES, "127.0.0.1", port, demo=demo)


@click.command()
@click.argument("service", type=click.Choice(SERVICES))
@click.option("--host", default="127.0.0.1", show_default=True)
@port_option
@demo_option
def serve(service: str, host: str, port: int, demo: bool) -> None:
    """Run one service. The worker and ingest serve only health and metrics on their port."""
    _run([service], host, port, demo=demo)


def _run(services: Collection[str], host: str, port: int, *, demo: bool) -> None:
    import asyncio

    from services.profile_file import read_profile
    from services.provision.claims import claim_home, claim_port
    from services.settings import load_settings
    from services.telemetry.logs import set_up_logs
    from stores.room import keeping_a_spare

    all_in_one = len(services) > 1
    set_up_logs(as_json=not all_in_one)
    settings = load_settings()
    if demo and settings.profile is None:
        settings.profile = Path(__file__).parents[1] / "demo" / "profile.toml"
    read_profile(settings.profile)  # a mistake in it should not wait for a download
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    signal.signal(
        signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM)
    )  # uvicorn handles only this one

    with suppress(KeyboardInterrupt), ExitStack() as stack:
        stack.enter_context(claim_home(settings))
        if not settings.database_url:
            stack.enter_context(keeping_a_spare(settings.make_home()))
        listener = stack.enter_context(claim_port(host, port))
        if settings.metrics_port:
            from prometheus_client import start_http_server

            # For its clear error, if the port is taken.
            claim_port(host, settings.metrics_port, "FRONTDESK_METRICS_PORT").close()
            start_http_server(settings.metrics_port, host)
        address = f"http://{host}:{listener.getsockname()[1]}"
        if all_in_one:
            from services.provision.ollama import local_model

            click.echo("Starting Frontdesk…", err=True)
            (settings.make_home() / "address").write_text(address)
            settings = stack.enter_context(local_model(settings))

        from services.access.operators import invitation_link
        from services.server import Server
        from services.wiring import Desk

        def announce() -> None:
            gc.freeze()  # or each full collection walks all that has been loaded, for a third of a second
            gc.set_threshold(20_000)  # more objects than a turn makes, so that few are ever walked
            if all_in_one:
                click.echo(f"Frontdesk is ready at {address} (model: {settings.model}). Ctrl-C stops it.")
            if "api" in services and (secret := desk.operators.invite_first_admin()):
                link = invitation_link(settings.public_url or address.replace("0.0.0.0", "127.0.0.1"), secret)
                (click.echo if all_in_one else logging.getLogger(__name__).warning)(
                    f"Create the console's first admin, once: {link}"
                )

        if settings.otlp_url:
            from services.telemetry.tracing import set_up_tracing

            name = "-".join(["frontdesk", *([] if all_in_one else services)])
            stack.callback(set_up_tracing(settings.otlp_url, name).shutdown)
        desk = stack.enter_context(closing(Desk(settings)))
        sys.setswitchinterval(0.001)  # the event loop waits this long behind each busy thread, at every read
        asyncio.new_event_loop().run_until_complete(Server(desk, services, demo=demo).run(listener, announce))
    # asyncio.run and a plain exit both wait for threads, and a crawl's may take hours. Its job is taken up again.
    os._exit(0)
