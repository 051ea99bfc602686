"""Every spelling of a number, read exactly under a given decimal mark."""

import re
from decimal import Decimal
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...fields import DECIMAL_PLACES, WHOLE_DIGITS
from ...lines import NUMBER
from .arrays import Mask, by_distinct, byte_range, is_filled, layout, longest, matches, only, rebuilt

MARKS = (".", ",")

# Only true codes pass: in `12 MIO` or `5 DBT` the letters change the number.
_CODES = """AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD CAD CDF
CHF CLF CLP CNH CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL
HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA
MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RMB RON RSD RUB
RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VES
VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG"""
_SYMBOLS = r"(?:US|CA|AU|NZ|HK|SG|MX|NT|CN|JP|[ACRS])?[$£¥\x{20A0}-\x{20BF}฿￥￡＄元円]|(?i:kr|rs|s?fr)|zł|Kč|Ft|R[Mp]?"
_SPACES = " \xa0\u202f\u2009\u2007"
_GAP = f"[{_SPACES}]*"
_CURRENCY = f"(?:{_GAP}(?:{_SYMBOLS}|{'|'.join(_CODES.split())}))?{_GAP}"
_MINUS = "\\-−–‐‑‒－"
#: A point that ends an abbreviation is no decimal mark.
_ABBREVIATED = r"(?i)(\b(?:rs|s?fr|kr))\.|(kr|cr|dr)\.$"
_FITS = rf"^0*(\d{{1,{WHOLE_DIGITS}}})?(?:(\.\d{{0,{DECIMAL_PLACES}}})0*)?$"


def read_numbers(texts: pa.Array, mark: str) -> pa.Array:
    """Trimmed texts as numbers: null for what is blank, no number under this mark, or too long to hold exactly."""
    numbers = _read_bare(texts, mark)
    if numbers is not None:
        return numbers
    numbers = _read_dressed(texts, mark)
    if numbers.null_count > texts.null_count and (byte_range(texts)[1] > ord("9") or ord("$") in layout(texts)[1]):
        rest = only(texts, ~is_filled(numbers))
        rest = pc.replace_substring_regex(rest, _ABBREVIATED, r"\1\2")
        rest = pc.replace_substring_regex(rest, rf"^[$£€¥]{_GAP}[{_MINUS}]$", "0")  # an accountant's zero
        scientific = only(rest, matches(rest, rf"^[+-]?\d(?:[{mark}]\d+)?[eE][+-]?\d\d?$"))
        spelt_out = by_distinct(scientific, lambda text: _spelt_out(text, mark), pa.string())
        numbers = pc.coalesce(numbers, _read_dressed(pc.coalesce(spelt_out, rest), mark))
    return numbers


def needs_no_mark(texts: pa.Array) -> bool:
    return not ((layout(texts)[1] | 2) == ord(".")).any()  # a comma is a point less one bit


def marked(texts: pa.Array, letters: str) -> Mask:
    """Which numbers carry `CR`, or `DR`."""
    if byte_range(texts)[1] < ord("A"):
        return np.zeros(len(texts), np.bool_)
    return matches(texts, f"(?i)(?:^|[^a-z]){letters}(?:[^a-z]|$)")


def why_no_number(text: str) -> tuple[str, str]:
    """What is wrong with a text that no mark reads, and the way out."""
    if re.fullmatch(r"[+-]?[\d.,]+[eE][+-]?\d+", text):
        return "has an exponent, so it may have lost digits", "Export the file again with its numbers in full."
    if re.fullmatch(rf"[+-]?(\d{{{WHOLE_DIGITS + 1},}}([.,]\d*)?|\d*[.,]\d{{{DECIMAL_PLACES + 1},}})", text):
        return (
            f"goes past the limit of {WHOLE_DIGITS} digits before the decimal mark and {DECIMAL_PLACES} after it",
            "Numbers are never rounded unasked: correct the file, or round the column with `sql`.",
        )
    return "is no number", "Correct the file, or leave out rows that are no lines with `where`."


def _read_bare(texts: pa.Array, mark: str) -> pa.Array | None:
    """Digits, a sign and the mark. Arrow's cast takes exponents and wraps long numbers, so it is shown neither."""
    lowest, highest = byte_range(texts)
    if lowest < ord("+") or highest > ord("9") or longest(texts) > WHOLE_DIGITS:
        return None
    offsets, content = layout(texts)
    if (content == ord("." if mark == "," else ",")).any():
        return None
    pointed = texts if mark == "." else rebuilt(offsets, content | _commas(content), is_filled(texts))
    try:
        return pointed.cast(NUMBER, safe=False)  # so few characters cannot need rounding
    except pa.ArrowInvalid:
        return None


def _read_dressed(texts: pa.Array, mark: str) -> pa.Array:
    """Check the whole spelling; then its digits and mark are the number, and the rest can only give the sign."""
    offsets, content = layout(texts)
    plain = byte_range(texts)[1] <= ord("9")  # no letter and no wide character
    valid = matches(texts, _grammar(mark, f"{_GAP}[$]?{_GAP}" if plain else _CURRENCY))
    kept = (content - np.uint8(ord("0")) < 10) | (content == ord(mark))
    minus = content == ord("-")
    starts = offsets[:-1][offsets[:-1] < offsets[1:]]
    short = longest(texts) <= WHOLE_DIGITS
    signs_lead = plain and short and np.count_nonzero(minus | (content == ord("("))) == np.count_nonzero(minus[starts])
    if signs_lead:  # the cast can read them
        kept |= minus
    dropped = np.zeros(len(content) + 1, np.int32)
    np.cumsum(~kept, out=dropped[1:])
    digits = content[kept]
    bare = rebuilt(offsets - dropped[offsets], digits | _commas(digits), valid)
    if longest(bare) > WHOLE_DIGITS:
        bare = pc.replace_substring_regex(only(bare, matches(bare, _FITS)), _FITS, r"0\1\2")
    numbers = bare.cast(NUMBER)
    if signs_lead:
        return numbers
    return pc.if_else(matches(texts, f"[{_MINUS}(]") | marked(texts, "cr"), pc.negate(numbers), numbers)


def _commas(content: np.ndarray) -> np.ndarray:
    """The bit that makes each comma a point."""
    return np.asarray((content == ord(",")).view(np.uint8) * np.uint8(2))


@cache
def _grammar(mark: str, currency: str) -> str:
    groupings = [rf"[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+" for group in (",."[mark == ","], _SPACES, "'’")]
    lakh = [r"[1-9]\d{0,2}(?:,\d\d)+,\d{3}"] if mark == "." else []
    whole = "|".join([r"\d+", *groupings, *lakh])
    # Digits must follow the mark: `12.-` is twelve francs, not minus twelve.
    number = rf"(?:(?:{whole})(?:[{mark}]\d+)?|[{mark}]\d+)"
    sign = f"(?:[+{_MINUS}]|(?i:[cd]r))"
    body = f"{currency}{number}{currency}"
    spellings = [
        f"(?:{currency}{sign})?{body}",
        f"{body}{sign}{currency}",
        rf"{currency}\({body}\){currency}",
        rf"[+-]?\d+[{mark}]",
    ]
    return f"^'?(?:{'|'.join(spellings)})$"


def _spelt_out(text: str, mark: str) -> str | None:
    """Excel drops digits as `1.23E+11`, so an exponent passes only if the cents are there, or as Java's `1.0E7`."""
    spelt = f"{Decimal(text.replace(mark, '.')):f}"
    whole = len(spelt.partition(".")[2]) >= 2 or re.search(rf"[{mark}]\d+E\d", text)
    return spelt.replace(".", mark) if whole else None
