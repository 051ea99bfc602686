-- One row for each word asked that the lines' free text has, or has but for one slip that leads to one word only.
-- A word names a security if it is in the description of two or more lines, and every line that has it is of that security.
with texts as (
    select security, description, counterparty, count(*) as lines
    from lines
    where regexp_matches(description, $starts, 'i') or regexp_matches(counterparty, $starts, 'i')
    group by all
),
said as (
    select upper(security) as security, lines, {described} as described, unnest(string_split({line_words}, ' ')) as spelt
    from texts
),
near as (
    select word, spelt,
        if(min(security) = max(security) and sum(lines) > 1 and not regexp_matches(spelt, '\pN')
            and bool_and(security is not null and contains(described, ' ' || spelt || ' ')), min(security), null) as security,
        bool_or(not contains(described, ' ' || spelt || ' ')) as is_party
    from said
    join (select unnest($words) as word) on word[:3] = spelt[:3]
    where word = spelt
        or (length(word) >= $shortest and not regexp_matches(word || spelt, '\pN') and damerau_levenshtein(word, spelt) = 1)
    group by word, spelt
)
from near
qualify word = spelt or count(*) over (partition by word) = 1
