-- One row for each finding and currency: the breaks that share one cause. Quantities add up only within a security.
select finding, standing, currency, count(*) as count, sum(difference) as difference,
    sum(base_difference) as base_difference,
    if(count(distinct coalesce(security, break_id)) = 1, sum(quantity_difference), null) as quantity_difference,
    array_to_string(arg_min(break_id, rank, 3), ', ') as largest
from ranked_breaks
where finding is not null
group by finding, standing, currency
order by min(min(rank)) over (partition by finding), currency
