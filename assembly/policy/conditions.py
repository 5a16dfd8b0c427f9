"""Evaluating a CEL condition, so that a doubt is never taken for true or for false."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from functools import lru_cache
from importlib import import_module
from typing import Any
from zoneinfo import ZoneInfo

from babel import numbers

from assembly.policy import functions, lexer
from assembly.policy.lexer import BadCondition

# In a sample, stands for text of any shape: an argument whose schema gives no format.
ANY_TEXT = "any text"
_SHAPES = {
    "a time": re.compile(r"(?:[01]\d|2[0-3]):[0-5]\d", re.ASCII),
    "a date": re.compile(r"\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])", re.ASCII),
}
_MOMENT = re.compile(r"[\d-]{10}[T ][\d:.]+(?:Z|[+-]\d\d:\d\d)")
_TEXTS = {"text", *_SHAPES}
_KINDS: dict[Any, str] = {
    bool: "yes or no",
    int | float: "a number",
    datetime: "a date and time",
    timedelta: "a duration",
    list: "a list",
}
_HINTS = {
    "money": " Compare its .minor, in pence or cents.",
    "a time": " Write a time as HH:MM.",
    "a date": " Write a date as YYYY-MM-DD.",
}
_CONVERSIONS = ("double", "duration", "int", "timestamp")
_MIXED = " To mix whole numbers with decimals, write 2.0 for 2, or use double()."
_CALL_HINTS = {
    "duration": " Write a duration in h, m and s with no spaces, as in 48h or 1h30m.",
    "timestamp": " Write a moment as in 2026-10-16T17:00:00Z.",
}
_FAILED = object()
_Evaluator = Callable[[lexer.Tokens], Any]


class Doubt(Exception):
    """Why a condition has no answer. It quotes no value, as one may be secret."""


class Condition:
    def __init__(self, text: str) -> None:
        self.tokens = lexer.tokenize(text)
        self._parts = list(lexer.parts(self.tokens))
        self.paths = tuple(dict.fromkeys(filter(lexer.is_path, self.tokens)))
        names = (path.split(".") for path in self.paths)
        self.keys = tuple(dict.fromkeys(".".join(n[1:3]) for n in names if n[0] == "facts"))
        try:
            _compiled(self.tokens)
        except ValueError as error:
            said = re.search(r"Syntax error: ([^\n]*?)(?: expecting|\n)", str(error))
            raise BadCondition(f"This is not valid CEL{f': {said[1]}' if said else ''}.") from None

    def holds(self, variables: Mapping[str, Any]) -> bool:
        """Raises `Doubt`."""
        value_of = _evaluator(variables)
        for clash in self._clashes(value_of, sample=False):
            raise Doubt(clash)
        answer = value_of(self.tokens)
        if not isinstance(answer, bool):
            raise Doubt("It could not be worked out from these arguments and facts.")
        return answer

    def compared(self, variables: Mapping[str, Any]) -> list[Any]:
        """The value of each side of each comparison, and of each member of a list."""
        comparisons = [(tokens, at) for tokens, _, at in self._parts if at is not None]
        sides = [side for tokens, at in comparisons for side in (tokens[:at], tokens[at + 1 :])]
        values = map(_evaluator(variables), sides)
        return [
            each for value in values for each in (value if isinstance(value, list) else [value])
        ]

    def check(self, sample: Mapping[str, Any]) -> None:
        """Try each part on values of the right types, as && and || would skip some."""
        value_of = _evaluator(sample)
        for clash in self._clashes(value_of, sample=True):
            raise BadCondition(clash)
        lexer.check_keys(self.tokens)
        for call in lexer.calls(self.tokens):
            _check_call(call, value_of)
        for tokens, is_test, _ in (*self._parts, lexer.Part(self.tokens, True, None)):
            try:
                value = _compiled(tokens).execute(dict(sample))
            except TypeError:
                hint = _MIXED if {"+", "-", "*", "/"}.intersection(tokens) else ""
                raise BadCondition(f"The types in “{written(tokens)}” do not fit.{hint}") from None
            except Exception:
                continue  # Such as a division by zero, which real values may not cause.
            if is_test and not isinstance(value, bool):
                raise BadCondition(f"“{written(tokens)}” must be true or false.")

    def _clashes(self, value_of: _Evaluator, sample: bool) -> Iterator[str]:
        """CEL says that 2 and "2" differ, and that "9:00" is after "10:00". Neither is meant."""
        for tokens, _, at in self._parts:
            if at is None:
                continue
            sides, operator = (tokens[:at], tokens[at + 1 :]), tokens[at]
            left, right = map(value_of, sides)
            rights = right if isinstance(right, list) else []
            for other in rights if operator == "in" else [right]:
                if kinds := _differing(left, other, operator, sample):
                    hint = next((_HINTS[kind] for kind in kinds if kind in _HINTS), "")
                    yield f"“{written(tokens)}” compares {kinds[0]} with {kinds[1]}.{hint}"
            amounts = [token for token in tokens if token.endswith(".minor")]
            found = [value_of((f"{each[:-5]}currency",)) for each in amounts]
            if len({currency for currency in found if isinstance(currency, str)}) > 1:
                yield f"“{written(tokens)}” compares amounts in different currencies."


condition = lru_cache(1000)(Condition)


def variables(
    facts: Mapping[str, Any], arguments: Mapping[str, Any], now: datetime, zone: str
) -> dict[str, Any]:
    """`facts` holds values that have been through `typed`, by key."""
    here = ZoneInfo(zone)
    topics: dict[str, dict[str, Any]] = {}
    for key, value in facts.items():
        topic, _, name = key.partition(".")
        moment = isinstance(value, datetime)
        topics.setdefault(topic, {})[name] = _local(value, here) if moment else value
    local = _local(now, here)
    clock = {"now": local, "today": f"{local:%Y-%m-%d}", "time": f"{local:%H:%M}"}
    return {"action": _members(arguments, here), "facts": topics, **clock} | functions.in_zone(here)


def typed(type: str, value: Any) -> Any:
    """A fact's stored value as a condition sees it."""
    if type == "decimal":
        return float(value)
    return _argument(value, UTC) if type in ("money", "datetime") else value


def minor_units(amount: Any, currency: str) -> int | None:
    """None unless the amount is a whole number of the currency's smallest unit."""
    if not re.fullmatch(r"-?\d{1,16}(?:\.\d{1,18})?", str(amount), re.ASCII):
        return None
    minor = Decimal(str(amount)).scaleb(numbers.get_currency_precision(currency))
    return int(minor) if minor == int(minor) else None


def literal(text: str) -> Any:
    return _compiled(lexer.tokenize(text)).execute({})


def written(tokens: Sequence[str]) -> str:
    text = ""
    for before, token in zip(("(", *tokens), tokens, strict=False):
        opens = token in ("(", "[") and (before[-1].isalnum() or before == "}") and before != "in"
        tight = before in ("(", "[", "{", "!") or token[0] in ")]},." or opens
        text += token if tight else f" {token}"
    return text


def _argument(value: Any, zone: tzinfo) -> Any:
    """Money, moments and times are known by their shapes, which the API fixes."""
    if isinstance(value, list):
        return [_argument(each, zone) for each in value]
    if isinstance(value, dict):
        members = _members(value, zone)
        if members.keys() == {"amount", "currency", "minor"}:
            return {"minor": members["minor"], "currency": str(value["currency"]).upper()}
        return members
    if isinstance(value, int) and abs(value) >= 2**63:
        return float(Decimal(value))  # The evaluator's integers would wrap round.
    if isinstance(value, str) and re.fullmatch(r"\d\d:\d\d:00", value):
        return value[:5]
    if isinstance(value, str) and _MOMENT.fullmatch(value):
        with suppress(ValueError, OverflowError):
            return _local(datetime.fromisoformat(value), zone)
    return value


def _local(moment: datetime, zone: tzinfo) -> datetime:
    """The evaluator takes only fixed offsets."""
    return moment.astimezone(timezone(moment.astimezone(zone).utcoffset() or timedelta()))


def _members(given: Mapping[str, Any], zone: tzinfo) -> dict[str, Any]:
    members = {name: _argument(each, zone) for name, each in given.items()}
    if {"amount", "currency"} <= given.keys():
        # The amount is what would be paid, so a `minor` sent beside it is never believed.
        members.pop("minor", None)
        if (minor := minor_units(given["amount"], str(given["currency"]).upper())) is not None:
            members["minor"] = minor
    return members


@lru_cache(4000)
def _compiled(tokens: lexer.Tokens) -> Any:
    # Its package loads a command line of its own, which would slow every process's start.
    return import_module("cel").compile(" ".join(functions.RENAMED.get(t, t) for t in tokens))


def _evaluator(variables: Mapping[str, Any]) -> _Evaluator:
    """Handing over the variables is most of the work, so a condition's parts share that."""
    context = import_module("cel").Context()
    try:
        context.update(dict(variables))
    except Exception:
        return lambda _: _FAILED

    def value_of(tokens: lexer.Tokens) -> Any:
        try:
            return _compiled(tokens).execute(context)
        except Exception:
            return _FAILED

    return value_of


def _check_call(call: lexer.Call, value_of: _Evaluator) -> None:
    """Refuse a call that could never give an answer, such as duration("2d")."""
    values = list(map(value_of, call.operands))
    # An argument that no schema declares is not known yet, and nor is what a text will hold.
    reads_text = call.name in _CONVERSIONS or call.name.startswith("get")
    if any(each is _FAILED or (reads_text and ANY_TEXT in str(each)) for each in values):
        return
    if value_of(call.tokens) is _FAILED:
        hint = _CALL_HINTS.get(call.name, "")
        raise BadCondition(f"“{written(call.tokens)}” cannot be worked out.{hint}")


def _differing(left: Any, right: Any, operator: str, sample: bool) -> tuple[str, str] | None:
    if any(value is _FAILED or value is None for value in (left, right)):
        return None
    kinds = _kind(left), _kind(right)
    if set(kinds) <= _TEXTS:
        ordered = operator not in ("==", "!=", "in")
        excused = ANY_TEXT in (left, right) if sample else not ordered
        return None if excused or kinds[0] == kinds[1] else kinds
    return None if kinds[0] == kinds[1] else kinds


def _kind(value: Any) -> str:
    if isinstance(value, str):
        return next((name for name, shape in _SHAPES.items() if shape.fullmatch(value)), "text")
    if isinstance(value, dict):
        return "money" if value.keys() == {"minor", "currency"} else "an object"
    return next((name for kind, name in _KINDS.items() if isinstance(value, kind)), "other")
