"""`frontdesk bundle`."""

from pathlib import Path

import click

from services.cli.output import json_option, show, show_json


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--chart", default="helm/frontdesk", show_default=True, type=click.Path(path_type=Path))
@json_option
def bundle(folder: Path, chart: Path, as_json: bool) -> None:
    """Pack the models and the chart for a site with no network, and list the images to bring.

    There, FOLDER/load.sh checks and loads them.
    """
    from services.provision.bundle import pack
    from services.settings import load_settings

    images = pack(load_settings(), chart.resolve(), folder)
    show_json({"images": images}) if as_json else show("\n".join(images))
