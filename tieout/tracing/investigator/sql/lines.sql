-- One row for each line that meets a condition. The order is by content, since line numbers change from day to day.
select *, count(*) over () as _found
from lines
where {condition}
order by break_id is null, side, {fields}, _record
limit $most
