"""The fixed parts of a request: a prompt from its file, and a schema that the API can enforce."""

import threading
from functools import cache
from importlib.resources import files

from anthropic import transform_schema
from pydantic import BaseModel, ValidationError

from .record import Json

CACHED: Json = {"cache_control": {"type": "ephemeral"}}
#: A schema's descriptions are parsed from source, which Python 3.11 cannot do in two threads at once.
_PARSING = threading.Lock()


@cache
def system_prompt(package: str, name: str, **slots: str) -> list[Json]:
    """The file `<name>.md` of a package. It and the tools before it are the same in every call, so they are cached."""
    return [text_block((files(package) / f"{name}.md").read_text(encoding="utf-8").format(**slots)) | CACHED]


@cache
def schema(shape: type[BaseModel]) -> Json:
    """The API enforces types and names only. Bounds become descriptions, and hold when the reply is validated."""
    with _PARSING:
        return transform_schema(shape)


def text_block(text: str) -> Json:
    return {"type": "text", "text": text}


def problems(invalid: ValidationError) -> list[str]:
    """What a reply got wrong, with none of its own words: those could be an outside page's."""
    return [
        "a field is not in the schema"
        if error["type"] == "extra_forbidden"
        else f"{'.'.join(map(str, error['loc'])) or 'the whole'}: {error['msg'].removeprefix('Value error, ')}"
        for error in invalid.errors()
    ]
