-- One row for each line of a draft entry. An entry brings the ledger to the other side's figure, and adds up to zero.
with adjusted as (
    -- The break's own line, and then one for each cause.
    select *, list_prepend(struct_pack(cause := null, amount := -difference, base_amount := -base_difference),
        if(len(parts) > 0, parts, [struct_pack(cause := proved_cause, amount := 0, base_amount := 0)])) as halves
    from resolved
    where action = 'adjust' and (difference <> 0 or base_difference <> 0)
        -- Of two breaks that are one item, the ledger's moves to the other's account. A respelling moves no money.
        and (counterpart is null or (proved_cause = 'mapping' and lacking <> {ledger}))
),

unfolded as (select *, unnest(halves) as half, generate_subscripts(halves, 1) as place from adjusted),

-- The last cause takes what rounding left, so that the entry clears the break exactly.
balanced as (
    select *, half.cause as cause, if({ledger} = 'left', 1, -1) as direction,
        if(difference is null, null, direction * (half.amount
            - if(place = len(halves), list_sum([each.amount for each in halves]), 0))) as amount,
        if(base_difference is null, null, direction * (half.base_amount
            - if(place = len(halves), list_sum([each.base_amount for each in halves]), 0))) as base_amount
    from unfolded
)

select break_id, row_number() over (partition by break_id order by place) as entry_line, entity,
    if(place = 1, account, coalesce(counterpart_account, {account})) as account, currency,
    if(amount > 0, amount, null)::decimal(38, 18) as debit, if(amount < 0, -amount, null)::decimal(38, 18) as credit,
    if(base_amount > 0, base_amount, null)::decimal(38, 18) as base_debit,
    if(base_amount < 0, -base_amount, null)::decimal(38, 18) as base_credit,
    coalesce(cause, proved_cause) as cause, key, 'Draft, not posted. ' || explanation as memo
from balanced
where amount <> 0 or base_amount <> 0
order by break_id, entry_line
