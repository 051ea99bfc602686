-- One row, for the first break after a given one that still needs someone's decision.
with placed as (
    select break_id, status, row_number() over (order by {top_first}) as place from queue
)

select break_id
from placed
where status in ('undecided', 'lapsed', 'rejected') and break_id <> $after
order by coalesce(place < (select place from placed where break_id = $after), false), place
limit 1
