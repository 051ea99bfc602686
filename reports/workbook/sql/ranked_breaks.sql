-- One row for each break, in the workbook's words and order.
create temp table ranked_breaks as
with origins as (
    select break_id, side, min(posting_date) as posting_date,
        arg_min(path, line) || ', row ' || arg_min(row_number, line)
            || if(count(*) > 1, ' (and ' || (count(*) - 1) || ' more)', '') as place
    from break_lines
    group by break_id, side
),

places as (
    select break_id, min(if(side = 'left', place, null)) as left_place,
        min(if(side = 'right', place, null)) as right_place,
        min(if(side = 'left', posting_date, null)) as left_posting_date,
        min(if(side = 'right', posting_date, null)) as right_posting_date
    from origins
    group by break_id
),

ranked as (
    select row_number() over (order by {top_first}) as rank, * from breaks
)

select breaks.* replace (
        bucket_name(bucket) as bucket,
        if(material, 'Yes', 'No') as material,
        titled(proved_cause) as proved_cause,
        if(proved_cause is null, 'Possibly ' || spoken(suspected_cause), null) as suspected_cause,
        titled(action) as action
    ),
    case when proved_cause is not null then 'Proved' when suspected_cause is not null then 'Hypothesis'
        else 'Unexplained' end as standing,
    if(breaks.bucket = 'timing_break', 'No', 'Yes') as stays_open,
    places.* exclude (break_id)
from ranked as breaks
left join places using (break_id)
