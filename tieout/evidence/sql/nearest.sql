-- One row for each break to give, best first: those that fit the whole question and, in the first few places only,
-- others that have at least half of the best fit. The reconciliation that is hinted at, and being open, add to a fit.
with scored as (
    select breaks.*, chosen.break_id is not null as is_chosen, coalesce(fit, 0) as fit,
        coalesce(fit_of_kind, 0) as fit_of_kind,
        3 * (recon in {recons})::int + 2 * is_chosen::int + 2 * (date >= since)::int + ({is_fresh})::int / 2 as standing
    from (from breaks where {may_be_near}) as breaks
    left join (select recon, break_id from chosen) as chosen using (recon, break_id)
    left join fits using (recon, break_id)
),
placed as (
    select *, row_number() over (order by {first}, is_open desc, size desc nulls last, recon, break_id) as place
    from (
        from scored
        qualify is_chosen or (fit > 0 and fit >= max(fit) over () / 2) or ($is_named and not bool_or(is_chosen) over ())
    )
)
select placed.*, verdicts.citations, verdicts.outside_document, verdicts.counterpart
from (from placed where is_chosen or place <= $most_near order by place limit $most) as placed
left join verdicts using (recon, date, break_id)
order by place
