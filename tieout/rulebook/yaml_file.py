"""YAML files of rules and settings, read without guessing types and refused in plain words."""

import difflib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from ..errors import RuleError
from .limits import DEFAULT

MOST_BYTES = 4_000_000
MOST_DEPTH = 32
MOST_VALUES = 500_000  # counted after aliases are expanded

M = TypeVar("M", bound=BaseModel)


class _Loader(yaml.composer.Composer, yaml.CSafeLoader):
    """The fast parser with Python's composer, since the one in C would crash on deep nesting under an older libyaml."""

    def __init__(self, text: str) -> None:
        yaml.CSafeLoader.__init__(self, text)
        yaml.composer.Composer.__init__(self)


def read_yaml(path: Path, shown: str) -> Any:
    """Every scalar stays text, so 0.1 never passes through a float, 0042 keeps its zeros and NO is Norway."""
    if path.stat().st_size > MOST_BYTES:
        raise RuleError(f"{shown} is larger than the limit of {MOST_BYTES:,} bytes. Move lookup tables to CSV files.")
    too_deep = f"{shown} nests deeper than the limit of {MOST_DEPTH} levels."
    try:
        root = yaml.compose(path.read_text(encoding="utf-8-sig"), _Loader)
        return {} if root is None else _value(root, 0, iter(range(MOST_VALUES)))
    except UnicodeDecodeError:
        raise RuleError(f"{shown} is not UTF-8 text. Save it as UTF-8.") from None
    except RecursionError:
        raise RuleError(too_deep) from None
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):
            raise RuleError(too_deep) from None
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = " Put quotes around a value that starts with `{` or holds `: `." if error.context else ""
        raise RuleError(f"{shown}, line {line}: {error.problem}.{hint}") from None
    except yaml.YAMLError as error:
        raise RuleError(f"{shown} is not YAML: {error}") from None


def _value(node: yaml.Node, depth: int, allowance: Iterator[int]) -> Any:
    if depth > MOST_DEPTH or next(allowance, None) is None:
        problem = f"this goes past the limit of {MOST_DEPTH} levels or {MOST_VALUES:,} values"
        raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
    if isinstance(node, yaml.ScalarNode):
        return None if node.tag.endswith(":null") and node.value != "NULL" else node.value
    if isinstance(node, yaml.SequenceNode):
        return [_value(item, depth + 1, allowance) for item in node.value]
    merged: dict[str, Any] = {}
    stated: dict[str, Any] = {}
    for key, item in node.value:
        value = _value(item, depth + 1, allowance)
        if not isinstance(key, yaml.ScalarNode):
            raise yaml.MarkedYAMLError("a key", problem="a key must be plain text", problem_mark=key.start_mark)
        if key.value in stated:
            raise yaml.MarkedYAMLError(problem=f"`{key.value}` is given twice", problem_mark=key.start_mark)
        if key.tag.endswith(":merge") and isinstance(value, dict):
            merged |= value
        else:
            stated[key.value] = value
    return merged | stated


def validate(model: type[M], given: Any, shown: str) -> M:
    try:
        return model.model_validate(given)
    except ValidationError as invalid:
        errors = invalid.errors()
        # A list whose only item is wrong is also reported as too short, which would mislead.
        causes = [e for e in errors if e["type"] != "too_short" or not e["input"]]
        raise RuleError("\n".join(f"{shown}: {_explain(model, error)}" for error in causes)) from None


def _explain(model: type[BaseModel], error: ErrorDetails) -> str:
    place = [part for part in error["loc"] if part != DEFAULT]
    if place[:1] == ["match"]:
        del place[2:3]  # the kind of pass, which the file does not have as a level
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place).lstrip(".")
    if error["type"] == "extra_forbidden":
        schema = model.model_json_schema()
        known = {name for part in (schema, *schema.get("$defs", {}).values()) for name in part.get("properties", ())}
        meant = difflib.get_close_matches(str(error["loc"][-1]), known - {error["loc"][-1]}, 1)
        return f"`{key}` is not a setting here. " + (f"Did you mean `{meant[0]}`?" if meant else "Remove it.")
    if error["type"] == "missing":
        return f"`{key}` is missing. Add it."
    if error["input"] is None:
        return f"`{key}` is blank. Give it a value, or remove it."
    if error["type"].startswith("union_tag"):
        about = error["ctx"]
        name = about["discriminator"].strip("'")
        if "tag" not in about:
            return f"`{key}.{name}` is missing. Add it."
        return f"`{key}.{name}` is `{about['tag']}`: Input should be one of {about['expected_tags']}."
    said = error["msg"].removeprefix("Value error, ").replace("valid tuple", "list, such as [a, b]")
    said = said.replace("valid decimal", "plain number, such as 1000 or 0.05")
    if error["type"] == "model_type":
        said = "Input should be settings, written as `name: value`"
    value = f" is `{error['input']}`" if isinstance(error["input"], str) else ""
    return f"`{key}`{value}: {said}." if key else f"{said}."
