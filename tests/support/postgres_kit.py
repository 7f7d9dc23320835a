"""Fixtures for a real PostgreSQL. A test module takes them with `globals().update(postgres_kit.FIXTURES)`."""

import local_postgres
import psycopg
import pytest

from phasemem import home

BOTH = ["sqlite", pytest.param("postgres", marks=pytest.mark.real)]


@pytest.fixture(scope="module")
def server():
    with local_postgres.running() as running:
        yield running


@pytest.fixture
def url(server, monkeypatch):
    """An empty database, which is now the palace."""
    address = server.new_database()
    monkeypatch.setenv("PHASEMEM_PALACE", address)
    return address


@pytest.fixture(params=BOTH)
def either(request):
    """The palace's address, once for each kind of database."""
    return request.getfixturevalue("url") if request.param == "postgres" else f"{home.data_folder()}/palace"


def query(address, statement):
    with psycopg.connect(address, autocommit=True, options="-c search_path=phasemem,public") as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else []


FIXTURES = {"server": server, "url": url, "either": either}
