"""`frontdesk doctor`."""

from typing import Any

import click

from services.cli.output import json_option, show, show_json
from stores.errors import SetupError


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check the settings, the stores and the model, and name each fix. Exits with 1 if a check fails.

    A running server checks itself. With none running, it is done here.
    """
    try:
        findings = _findings()
    except SetupError as error:
        findings = [{"check": "start-up", "status": "failed", "message": str(error)}]
    if as_json:
        show_json({"findings": findings})
    for finding in [] if as_json else findings:
        show("{status:8}{check:10}{message}".format(**finding))
    if any(finding["status"] == "failed" for finding in findings):
        raise SystemExit(1)


def _findings() -> list[dict[str, Any]]:
    import asyncio
    from contextlib import closing
    from dataclasses import asdict

    from services.cli.remote import NoServer, Remote
    from services.provision.claims import claim_home
    from services.settings import load_settings
    from services.telemetry.logs import set_up_logs

    settings = load_settings()
    try:
        return list(Remote().call("GET", "/v1/reports/doctor")["findings"])
    except NoServer as error:
        if settings.url:
            raise SetupError(str(error)) from error
    from services.doctor import examine
    from services.wiring import Desk

    set_up_logs(as_json=False)
    with claim_home(settings), closing(Desk(settings)) as desk:
        return [asdict(finding) for finding in asyncio.run(examine(desk))]
