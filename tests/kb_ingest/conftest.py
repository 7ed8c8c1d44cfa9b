import pytest
from sqlalchemy import select

from stores.tables import Chunk
from tests.support.running import InThread, eventually


class Library(InThread):
    def documents(self):
        return {each["name"]: each for each in self.call("GET", "/v1/kb/documents")["documents"]}

    def texts(self, query):
        return [result["text"] for result in self.search(query)]

    def settle(self):
        eventually(lambda: all(each["status"] != "pending" for each in self.documents().values()))

    def vectors_match_chunks(self):
        with self.desk.database.no_customer() as session:
            chunks = set(session.scalars(select(Chunk.id)))
        return self.point_ids("knowledge") == chunks


@pytest.fixture(scope="package")
def shared_library(tmp_path_factory):
    running = Library(
        home=tmp_path_factory.mktemp("home"),
        crawl_private_networks="127.0.0.1/32",
        source_roots=[tmp_path_factory.getbasetemp()],
    )
    yield running
    running.stop()


@pytest.fixture
def library(shared_library):
    """One Frontdesk for all these tests, emptied after each, when no vector may be left."""
    yield shared_library
    for source in shared_library.desk.sources.all():
        shared_library.desk.sources.remove(source.id)
    eventually(lambda: not any(each.source_id for each in shared_library.desk.documents.all()))
    for name in shared_library.documents():
        shared_library.desk.documents.remove(name)
    eventually(shared_library.vectors_match_chunks)


@pytest.fixture
def embedded(library, monkeypatch):
    """Every chunk that is embedded from now on."""

    def is_a_chunk(text):
        return "\n" in text  # it stands under its title, and a search's sentences do not

    texts, embedder = [], library.desk.index.embedder()
    embed = embedder.embed_passages
    monkeypatch.setattr(
        embedder, "embed_passages", lambda batch: texts.extend(filter(is_a_chunk, batch)) or embed(batch)
    )
    return texts
