-- What the trace's queries share. None names its argument twice needlessly: each copy of a pattern is compiled anew.

-- Unicode's blocks of punctuation and symbols are spelt out, since `\pL` takes 5 ms to compile at every use.
create macro unpunctuated(value) as regexp_replace(upper(value),
    '[\x00-/:-@\[-`{-\xbf\x{2000}-\x{2bff}\x{3000}-\x{303f}\x{30fb}\x{fe00}-\x{ff0f}\x{ff1a}-\x{ff20}]+', '', 'g');
-- Equal for all spellings of an identifier, and for some others too. The critic tells them apart.
create macro loosely(value) as replace(unpunctuated(value), '0', '');
-- An identifier without its punctuation, or the zeros that lead its numbers.
create macro barely(value) as regexp_replace(unpunctuated(value), '(^|\D)0+(\d)', '\1\2', 'g');
-- The same, but empty for a blank, or for a placeholder such as NONREF.
create macro named(value) as coalesce(regexp_replace(barely(value), '^({placeholders})$', ''), '');

-- Whether `part` is at most one in `many` of `whole`. A product too large to hold is larger than any `whole`.
create macro is_within(part, many, whole) as coalesce(try(many * abs(part)) <= abs(whole), false);
-- How many times `small` goes into `large`, to the nearest whole number. Null if `small` is zero.
create macro quotient(large, small) as decimal_division(large, nullif(small, 0), 0);
-- A citation: a record and a field, between tabs.
create macro cite(line, field) as 'line:' || line || chr(9) || field
