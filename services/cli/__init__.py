"""The `frontdesk` command. Commands import what they need when they run, so that --help is quick."""

from typing import Any

import click

from services.cli import access, backup, bundle, doctor, evaluate, history, ingest, knowledge, run, talk
from services.telemetry.logs import set_up_logs
from stores.errors import FrontdeskError


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except FrontdeskError as error:
            raise click.ClickException(" ".join(str(error).split())) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="frontdesk")
def main() -> None:
    """A self-hosted support agent. Start with: frontdesk up --demo"""
    set_up_logs(as_json=False)


for command in (
    run.up,
    run.serve,
    talk.chat,
    talk.ask,
    access.token,
    access.invite,
    ingest.ingest,
    knowledge.search,
    knowledge.reindex,
    evaluate.evaluate,
    history.import_tickets,
    history.export,
    doctor.doctor,
    backup.backup,
    backup.restore,
    bundle.bundle,
):
    main.add_command(command)
