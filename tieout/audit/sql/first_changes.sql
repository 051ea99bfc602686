-- One row for each of the first few lines in `changes`, with its values. Those that moved the most come first.
with firsts as materialized (
    select *, change in ('other values', 'other partners') as is_slight, coalesce(line_after, line_before) as place
    from changes
    order by is_slight, place, change
    limit $most
)

select change, if(line_before is null, null, old), if(line_after is null, null, new)
from firsts
left join (from was.lines where line in (select line_before from firsts)) as old on old.line = line_before
left join (from is_now.lines where line in (select line_after from firsts)) as new on new.line = line_after
order by is_slight, place, change
