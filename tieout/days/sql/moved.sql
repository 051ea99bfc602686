-- One row for each named line of a replaced file that the files in its place hold unchanged, with its place in them.
-- Equal lines are paired in their order, and only if there are still as many: else none can be told from the others.
with lines as (
    select *, hash({fields}) as likeness
    from (select false as is_new, * from ({old}) union all by name select true as is_new, * from ({new}))
),

alike as (
    select *, {identity} as content
    from lines
    where likeness in (select likeness from lines semi join named using (sha256, row_number) where not is_new)
),

counted as (
    select *,
        row_number() over (partition by is_new, content order by line) as copy,
        count(*) over (partition by is_new, content) as copies
    from alike
)

select old.sha256, old.row_number, old.amount, new.sha256, new.row_number
from (from counted where not is_new) as old
join (from counted where is_new) as new using (content, copy, copies)
order by old.line
