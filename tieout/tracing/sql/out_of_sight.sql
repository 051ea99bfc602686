-- Adds to `sightings` one row for each new line of a one-sided break whose partner may have come before the look-back:
-- it is dated before then, or has neither a date nor a reference to search for.
insert into sightings
select break_id, {today}, 'its partner may have come before the days that were searched'
from open_lines
where is_alone and not carried and coalesce(dated < {horizon}, reference is null)
