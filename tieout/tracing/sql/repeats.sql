-- Gives each break with lines on both sides, as `repeats`, the citations of the lines that one side has more than once.
update cases set repeats = cites
from (
    select number, string_agg(cite(line, 'reference'), chr(9) order by line) as cites
    from (
        select number, min(line) as line
        from case_lines
        where number in (select number from cases where {has_several_lines}) and {reference} is not null
        group by number, side, {identifiers}, amount, quantity, base_amount
        having count(*) > 1
        -- What both sides repeat is no cause of a difference.
        qualify count(*) over (partition by number, {identifiers}, amount, quantity, base_amount) = 1
    )
    group by number
) as repeated
where repeated.number = cases.number
