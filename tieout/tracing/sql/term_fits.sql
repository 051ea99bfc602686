-- term_fits: one row for a break and a term that is about it. Reference rates go by currency and day, and are not here.
create or replace table term_fits as
with anchored as (
    select *, coalesce('line ' || line, 'reference ' || barely(reference), 'security ' || security,
        'account ' || account) as anchor
    from terms
    where kind not in ('rate', 'schedule')
),

anchors as (
    select number, currency, entity, account, security, {reference} as reference,
        [posting_date, trade_date, settle_date] as dates,
        unnest(['line ' || line, 'reference ' || barely({reference}), 'security ' || security, 'account ' || account])
            as anchor
    from case_lines
    where exists (from anchored)
),

fitting as (
    select distinct cases.number, cases.break_id, terms.id, terms.kind,
        abs(abs(cases.difference) - abs(terms.value)) < 0.005 as is_whole
    from anchors as lines
    join anchored as terms using (anchor)
    join cases using (number)
    where coalesce(terms.currency = lines.currency, true)
        and coalesce(terms.entity = lines.entity, true)
        and coalesce(terms.account = lines.account, true)
        and coalesce(terms.security = lines.security, true)
        and coalesce(barely(terms.reference) = barely(lines.reference), true)
        and case
            -- A corporate action counts for a month, and only once it has happened.
            when terms.kind in ('split', 'dividend') then terms.security = lines.security
                and terms.day between least(cases.first_date, cases.first_seen) - 31 and {today}
            when terms.line is not null or terms.reference is not null then true
            -- A charge that names no item must be of the line's day, and be the whole of the difference.
            else terms.kind = 'fee' and is_whole
                and (list_contains(lines.dates, terms.day)
                    or (cases.first_date is null and terms.day = cases.first_seen))
        end
)

-- A fee was charged once, so one that fits two breaks equally well explains neither.
select number, break_id, id
from fitting
qualify kind <> 'fee' or count(*) over (partition by id) = 1
    or (is_whole and count(*) filter (is_whole) over (partition by id) = 1)

union all

select number, break_id, unnest({schedules}) from cases where is_two_sided and difference <> 0
