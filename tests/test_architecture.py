"""Imports run one way: cli, pipelines, assets, checks and reports, the engine. Money is never a float."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
ABOVE = {
    "tieout": "dagster|cli|pipelines|assets|checks|reports",
    "checks": "dagster|cli|pipelines|assets",
    "reports": "dagster|cli|pipelines|assets",
    "assets": "cli|pipelines",
    "pipelines": "cli",
}


@pytest.mark.parametrize("folder", ABOVE)
def test_no_layer_imports_one_above_it(folder):
    upward = re.compile(rf"^\s*(?:from|import) (?:tieout\.|\.\.+)?(?:{ABOVE[folder]})\b", re.MULTILINE)
    files = [file for file in (ROOT / folder).rglob("*.py") if not file.is_relative_to(ROOT / "tieout/cli")]
    assert files and [file.name for file in files if upward.search(file.read_text(encoding="utf-8"))] == []


def floats_in(query):
    """Casts to a float, and what DuckDB works out in floats: `/`, `**`, a number such as 1e3, and these functions."""
    code = re.sub(r"--.*|'(?:[^']|'')*'", "", query)
    functions = r"\b(?:avg|mean|median|quantile_cont|pow|power|exp|sqrt|log\d*|stddev\w*|variance|fsum|divide)\s*\("
    return re.findall(rf"(?i)\b(?:double|float\d?|real)\b|(?<!/)/(?!/)|\*\*|\b\d+e-?\d+\b|{functions}", code)


def test_money_is_never_a_float_in_sql():
    assert floats_in("select a::DOUBLE, a / b, avg(a), 1e3, a // b, ' / ' -- real") == ["DOUBLE", "/", "avg(", "1e3"]
    files = [file for folder in ABOVE for file in (ROOT / folder).rglob("*.sql")]
    rank_by_words = [ROOT / "tieout/evidence/sql/fits.sql", ROOT / "tieout/evidence/sql/nearest.sql"]
    found = {file.name: floats_in(file.read_text(encoding="utf-8")) for file in files if file not in rank_by_words}
    assert found and {name: floats for name, floats in found.items() if floats} == {}


def test_no_sql_inside_python_casts_to_a_float():
    cast = re.compile(r"(?i)::\s*(?:double|float|real)|\bas (?:double|float|real)\)")
    files = [file for folder in ABOVE for file in (ROOT / folder).rglob("*.py")]
    assert files and [file.name for file in files if cast.search(file.read_text(encoding="utf-8"))] == []
