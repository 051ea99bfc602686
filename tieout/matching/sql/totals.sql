-- One row for each currency and measure.
with no_lines as ({no_lines}),

-- Where only one side maps a currency, the other side's lines count under their group's.
borrowers as (
    select pool.*, groups.currency as borrowed
    from pool
    join placed using (line)
    join groups using (group_id)
    where pool.currency is null and groups.currency is not null
),

parts as (
    from no_lines
    union all by name
    from side_totals
    union all by name
    select if(carried, 'carried ', '') || side as part, borrowed as currency, {sums} from borrowers group by all
    union all by name
    select if(carried, 'carried ', '') || side as part, {negated_sums} from borrowers group by all
    union all by name
    select case when bucket <> 'matched' then 'break' when pass in ({by_hand}) then 'written off' else 'absorbed' end as part,
        currency, sum(quantity_difference) as quantity, sum(difference) as amount, sum(base_difference) as base_amount
    from groups
    group by all
    union all by name
    select 'gross' as part, currency, sum(abs(quantity_difference)) as quantity, sum(abs(difference)) as amount,
        sum(abs(base_difference)) as base_amount
    from breaks
    group by all
),

measured as (
    from (select part, currency, {measures} from parts) unpivot (total for measure in ({measures}))
)

select currency, measure,
    coalesce(sum(total) filter (part in ('left', 'carried left')), 0) as left_total,
    coalesce(sum(total) filter (part in ('right', 'carried right')), 0) as right_total,
    coalesce(sum(total) filter (part = 'carried left'), 0) as left_carried,
    coalesce(sum(total) filter (part = 'carried right'), 0) as right_carried,
    coalesce(sum(total) filter (part = 'break'), 0) as break_difference,
    coalesce(sum(total) filter (part = 'absorbed'), 0) as absorbed,
    coalesce(sum(total) filter (part = 'written off'), 0) as written_off,
    coalesce(sum(total) filter (part = 'gross'), 0) as gross_difference
from measured
group by currency, measure
having currency is not null or not exists (from borrowers) or exists (from groups where currency is null)
order by currency, measure
