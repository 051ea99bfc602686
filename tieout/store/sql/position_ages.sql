-- One row for each position break on each day.
-- It stores no first day: it is as old as the unbroken run of published days on which its key broke.
with days as (
    select recon, date, row_number() over (partition by recon order by date) as place from stored.position_days
),

runs_of_days as (
    select recon, date, break_id, place - row_number() over (partition by recon, break_id order by date) as run
    from stored.position_breaks
    join days using (recon, date)
)

select recon, date, break_id, min(date) over (partition by recon, break_id, run) as first_seen from runs_of_days
