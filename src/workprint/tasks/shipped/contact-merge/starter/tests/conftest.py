import pytest

from crm.contacts import add_contact
from crm.db import connect


@pytest.fixture
def db():
    connection = connect()
    yield connection
    connection.close()


@pytest.fixture
def keep(db):
    return add_contact(db, "Test Person", "person@example.com", company="Example Ltd")


@pytest.fixture
def duplicate(db, keep):
    return add_contact(db, "T. Person", "person@example.org", phone="555 0100", company="Example")
