"""The few statements that every turn runs, in plain SQL.

The ORM takes longer to compile them than the database does to run them, and together that is a
fifth of a turn. Nothing else should come this way: no signal is sent, and no default is applied.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections, models

M = TypeVar("M", bound=models.Model)
Table = type[models.Model]

# SQLite takes at most 999 parameters in a statement on some systems.
BATCH = 900


def select(table: Table, columns: str, ids: Collection[Any]) -> list[tuple[Any, ...]]:
    """Columns of the rows with these ids, as the driver gives them."""
    rows, wanted = [], list(ids)
    with connection.cursor() as cursor:
        for start in range(0, len(wanted), BATCH):
            batch = wanted[start : start + BATCH]
            statement = f"SELECT {columns} FROM {table._meta.db_table} WHERE id IN {_slots(batch)}"
            cursor.execute(statement, batch)
            rows += cursor.fetchall()
    return rows


def get(table: type[M], id: str, without: str = "") -> M | None:
    """The row, if there is one. The column that it comes `without` is read when it is used."""
    columns = (f'"{each.column}"' for each in table._meta.concrete_fields if each.name != without)
    statement = f"SELECT {', '.join(columns)} FROM {table._meta.db_table} WHERE id = %s"
    return one(table, statement, [id])


def one(table: type[M], statement: str, values: Sequence[Any]) -> M | None:
    """The row that a statement gives, if any."""
    return next(iter(table._default_manager.raw(statement, values)), None)


def insert(row: models.Model) -> None:
    values = {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields}
    with connection.cursor() as cursor:
        cursor.execute(_insert(type(row), values), _prepared(type(row), values))
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def insert_new(table: Table, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Rows of text, bytes, numbers and booleans. One that is there already is left as it is."""
    with connection.cursor() as cursor:
        cursor.executemany(f"{_insert(table, columns)} ON CONFLICT DO NOTHING", rows)


def update_each(table: Table, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Each row holds values as for `insert_new`, and then the id."""
    setting = ", ".join(f'"{column}" = %s' for column in columns)
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {table._meta.db_table} SET {setting} WHERE id = %s", rows)


def update(table: Table, where: Mapping[str, Any], values: Mapping[str, Any]) -> int:
    """Returns how many rows matched."""
    setting = ", ".join(f'"{column}" = %s' for column in values)
    matching = " AND ".join(f'"{column}" = %s' for column in where)
    with connection.cursor() as cursor:
        statement = f"UPDATE {table._meta.db_table} SET {setting} WHERE {matching}"
        cursor.execute(statement, _prepared(table, values) + _prepared(table, where))
        return cursor.rowcount


def _insert(table: Table, columns: Collection[str]) -> str:
    listed = ", ".join(f'"{column}"' for column in columns)
    return f"INSERT INTO {table._meta.db_table} ({listed}) VALUES {_slots(columns)}"


def _slots(values: Collection[Any]) -> str:
    return f"({', '.join(['%s'] * len(values))})"


def _prepared(table: Table, values: Mapping[str, Any]) -> list[Any]:
    fields = {field.attname: field for field in table._meta.concrete_fields}
    database = connections[DEFAULT_DB_ALIAS]
    return [fields[name].get_db_prep_save(value, database) for name, value in values.items()]
