"""Adds, lists and removes webhook endpoints, each of which has its own signing secret."""

import base64
import secrets
from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct
from sqlalchemy import Connection, delete, insert, select

from workprint.accounts.audit import audit
from workprint.accounts.principals import Principal
from workprint.contract.errors import NotFound
from workprint.hiring.webhooks.client import addresses_of
from workprint.store.database import Database
from workprint.store.schema import now
from workprint.store.tables.hiring import webhooks


class NewWebhook(Struct):
    url: Annotated[str, Meta(max_length=2000)]
    allow_private: bool = False


class Webhook(Struct):
    id: str
    url: str
    allow_private: bool
    created_at: datetime


class CreatedWebhook(Webhook):
    """A new webhook with its secret, which no later response includes."""

    secret: str


def add_webhook(database: Database, actor: Principal, new: NewWebhook) -> CreatedWebhook:
    url = new.url.strip()
    addresses_of(url, allow_private=new.allow_private)
    secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    added = CreatedWebhook(secrets.token_hex(6), url, new.allow_private, now(), secret)
    with database.write() as connection:
        connection.execute(insert(webhooks), {name: getattr(added, name) for name in added.__struct_fields__})
        audit(connection, actor, "webhook.added", added.id)
    return added


def list_webhooks(connection: Connection) -> list[Webhook]:
    query = select(*webhooks.c[*Webhook.__struct_fields__]).order_by(webhooks.c.created_at)
    return [Webhook(**row._asdict()) for row in connection.execute(query)]


def remove_webhook(database: Database, actor: Principal, webhook_id: str) -> None:
    with database.write() as connection:
        if not connection.execute(delete(webhooks).where(webhooks.c.id == webhook_id)).rowcount:
            raise no_webhook(webhook_id)
        audit(connection, actor, "webhook.removed", webhook_id)


def no_webhook(webhook_id: str) -> NotFound:
    return NotFound(f"There is no webhook {webhook_id!r}. `workprint webhooks list` shows their ids.")
