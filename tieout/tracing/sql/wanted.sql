-- wanted: one row for each case that was asked for, or that could be the counterpart of one, in the order of `Case`.
create or replace table wanted as
select number, break_id, bucket = 'timing_break' as is_timing_break, currency, window_days, cluster, due, doubt,
    is_mirrored, is_mirror_unnamed
from cases
where coalesce(cluster, number) in (select coalesce(cluster, number) from cases semi join asked using (number))
    and is_tried
order by number
