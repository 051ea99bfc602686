-- twins: one row for a one-sided break and a matched line that one of its lines may repeat, or that reversed one.
create or replace table twins as
with lonely as (
    select number, side, {identifiers} as identity, {value} as value, coalesce(posting_date, read_on) as day
    from case_lines
    where number in (select number from cases where lacking is not null)
        and {reference} in (select {reference} from matched_lines)
    group by all
),

unlike as (
    select *, {identifiers} as identity, {value} as value
    from matched_lines
    qualify row_number() over (
        partition by side, identity, amount, quantity, base_amount, coalesce(posting_date, read_on), trade_date
        order by date, line
    ) = 1
),

ranked as (
    select lonely.number, unlike.* exclude (identity, value), unlike.value = lonely.value as is_alike
    from lonely
    join unlike on unlike.side = lonely.side and unlike.identity is not distinct from lonely.identity
        and abs(unlike.value) = abs(lonely.value)
    qualify row_number() over (
        partition by lonely.number, lonely.identity, lonely.value, lonely.day, is_alike
        order by coalesce(unlike.posting_date, unlike.read_on) is distinct from lonely.day,
            unlike.date desc, unlike.line
    ) = 1
)

select distinct 'line:' || if(date = {today}, '', date || ':') || line as record, * from ranked;

update cases set repeats = cites, hint = 'duplicate:a matched line has the same reference and size'
from (
    select number, string_agg(record || chr(9) || 'reference', chr(9) order by record) filter (is_alike) as cites
    from twins group by number
) as twinned
where twinned.number = cases.number
