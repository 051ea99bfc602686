-- One row for each open break of a scope in which an overdue one is not yet in doubt, and the other side has more.
-- A break with lines on both sides counts for its difference.
select walls, number, lacking, net::text, coalesce(left_fee, right_fee, 0)::text,
    if({has_amounts}, security || ' ' || nullif(left_quantity + right_quantity, 0), null) as trade
from cases
where bucket <> 'timing_break' and net <> 0 and walls in (
    select walls from cases
    where bucket <> 'timing_break'
    group by walls
    having bool_or(is_overdue and doubt is null) and (min(lacking) <> max(lacking) or bool_or(is_two_sided))
)
order by walls
