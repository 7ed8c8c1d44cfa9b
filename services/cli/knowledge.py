"""Commands for the knowledge base."""

from typing import Any

import click

from services.cli.output import attributes_option, json_option, show, show_json


@click.command()
@click.argument("query")
@click.option("--limit", default=5, show_default=True)
@attributes_option
@click.option("--staff", is_flag=True, help="Also what is for staff alone.")
@json_option
def search(query: str, limit: int, attributes: dict[str, Any], staff: bool, as_json: bool) -> None:
    """Show the places that the agent would find."""
    from services.cli.remote import Remote

    found = Remote().call(
        "POST",
        "/v1/kb/search",
        json={"query": query, "limit": limit, "attributes": attributes, "staff": staff},
    )
    if as_json:
        return show_json(found)
    for result in found["results"]:
        place = " › ".join(filter(None, [result["title"], result["headings"]]))
        show(f"{result['score']:.2f}  {place} ({result['document']})\n{result['section_text']}\n")
    return (
        None
        if found["results"]
        else show("Nothing found. Add documents with `frontdesk ingest`.", aside=True)
    )


@click.command()
@json_option
def reindex(as_json: bool) -> None:
    """Rebuild the search index from SQL, with FRONTDESK_EMBEDDING_MODEL if that is set.

    A running server does it, and serves the old index meanwhile. With none running, it is done here.
    """
    from services.cli.remote import NoServer, Remote
    from services.settings import load_settings

    settings = load_settings()
    show("Rebuilding the index…", aside=True)
    try:
        remote = Remote()
        job = remote.call("POST", "/v1/kb/reindex", json={"embedding_model": settings.embedding_model})
    except NoServer:
        from services.provision.claims import claim_home
        from services.provision.offline import opened_desk
        from stores.reindex import reindex_now

        with claim_home(settings), opened_desk(settings) as desk:
            reindex_now(desk.database, desk.index, settings.embedding_model)
    else:
        remote.wait_for_job(job["job_id"])
    show_json({"status": "done"}) if as_json else show("The new index is live.")
