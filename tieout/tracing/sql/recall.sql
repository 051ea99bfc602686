-- One row for each old day that last held the reference of a break in question, with its posting date or another.
with lonely as materialized (select distinct {reference} as name, read_on, posting_date from {lonely}),

held as (
    select distinct name, older.date, older.posting_date = lonely.posting_date as is_of_its_date
    from ({lines}) as older
    join lonely on lonely.name = older.{reference_field}
    -- Only carried lines have `read_on`, and the break's own are among them.
    where older.read_on is distinct from lonely.read_on
)

select distinct unnest(dates) as date
from (select max(date, 2) as dates from held group by name, is_of_its_date)
order by date
