"""The base of every setting and record, and the canonical form in which they are hashed."""

import ast
import hashlib
import inspect
import json
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise
from textwrap import dedent
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, GetJsonSchemaHandler, PlainSerializer

from .fields import DECIMAL_PLACES, WHOLE_DIGITS, plain

Exact = Annotated[Decimal, PlainSerializer(plain, when_used="json")]
Number = Annotated[Exact, Field(max_digits=WHOLE_DIGITS + DECIMAL_PLACES, decimal_places=DECIMAL_PLACES)]
Size = Annotated[Number, Field(ge=0)]


class Model(BaseModel):
    """Immutable, and strict about names, so that a misspelt setting is refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        """A field's docstring describes it. Pydantic's own switch for that reads every class's source at import."""
        schema = handler(core_schema)
        fields = handler.resolve_ref_schema(schema).get("properties", {})
        for base in cls.__mro__[: cls.__mro__.index(Model)]:
            for name, said in _field_docstrings(base):
                fields.get(cls.model_fields[name].alias or name, {}).setdefault("description", said)
        return schema


def _field_docstrings(model: type) -> Iterator[tuple[str, str]]:
    [definition] = ast.parse(dedent(inspect.getsource(model))).body
    for statements in pairwise(ast.iter_child_nodes(definition)):
        match statements:
            case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(said))):
                yield name, inspect.cleandoc(said)


def canonical(value: object) -> bytes:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=str).encode()


def fingerprint(value: object) -> str:
    return hashlib.sha256(canonical(value)).hexdigest()
