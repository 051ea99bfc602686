-- met: one row for each line that is no longer open, and has a one-sided break's reference or a waiting one's size.
-- A day may have many millions of lines and few such, so this reads only those columns, and joins no big table.
create table met as
with found as materialized (
    select date, line from ({lines}) where {has_its_reference} or {has_its_size}
)

from found anti join (from ({break_lines}) where bucket <> 'timing_break') using (date, line);

select distinct date from met
