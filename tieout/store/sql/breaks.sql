-- One row for each break reported on a day, with its age and what the trace made of it.
with ages as ({ages}),

aged as (
    select breaks.* replace (coalesce(breaks.first_seen, ages.first_seen, breaks.date) as first_seen)
    from stored.breaks
    left join ages using (recon, date, break_id)
)

select aged.*, aged.date - aged.first_seen as age_days, case {age_bands} end as age_band,
    verdicts.suspected_cause, verdicts.proved_cause, verdicts.explanation, verdicts.finding, verdicts.owner,
    verdicts.action, verdicts.expected_clear_date
from aged
left join stored.verdicts using (recon, date, break_id)
