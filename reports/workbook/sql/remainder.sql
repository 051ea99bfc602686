-- One row for each kind of break beyond the sheet's last row. Gains and losses stay apart, so gross totals hold too.
select currency, bucket, standing, proved_cause, suspected_cause, age_band, stays_open, count(*) as count,
    sum(difference) as difference, sum(base_difference) as base_difference,
    sum(quantity_difference) as quantity_difference
from ranked_breaks
where rank > $shown
group by currency, bucket, standing, proved_cause, suspected_cause, age_band, stays_open, sign(difference)
order by all
