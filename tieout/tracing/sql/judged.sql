-- One row for each break, with its proof or else the cause that its shape suggests, and its finding.
with shaped as (
    select cases.*, proofs.* exclude (number, break_id, common), coalesce(common, basket) as common,
        if(lacking = 'left', {left}, {right}) as lacks,
        greatest(abs(left_amount), abs(right_amount)) as more, least(abs(left_amount), abs(right_amount)) as less,
        greatest(abs(left_quantity), abs(right_quantity)) as most_held,
        least(abs(left_quantity), abs(right_quantity)) as least_held,
        coalesce(abs(difference), 0) <= 0.02 as amounts_agree
    from cases
    left join proofs using (number)
),

compared as (
    select *, quotient(try(2 * most_held), least_held) as halves_held,
        try(('1' || repeat('0', length((3 * quotient(more, less))::text) - 1))::decimal(38, 0)) as power_of_ten
    from shaped
),

guessed as materialized (
    select *,
        case
            when proved_cause is not null then null
            when basket is not null then 'missing:' || basket
            when bucket = 'timing_break' then 'timing:the two sides posted it on different days'
            when hint is not null then hint
            when lacking is not null and not {transactions} then 'missing:' || lacks || ' does not hold it'
            when lacking is not null and is_suggested
                then if(is_overdue, 'missing', 'timing') || ':matching found possible partners, but no sure one'
            when lacking is not null and is_charge then 'fee:its description speaks of a charge or of interest'
            when is_overdue
                then 'missing:' || lacks || ' was due to show it by ' || due || coalesce(', but ' || doubt, '')
            when lacking is not null then 'timing:' || lacks || ' has until ' || due || ' to show it'
            when sign(left_amount) * sign(right_amount) < 0 or sign(left_quantity) * sign(right_quantity) < 0
                then 'data_quality:the two sides have opposite signs'
            when bucket = 'quantity_break' and amounts_agree and halves_held between 3 and 2000
                and is_within(2 * most_held - halves_held * least_held, 1000, least_held)
                then 'corporate_action:one quantity is ' || replace((halves_held * 0.5)::text, '.0', '')
                    || ' times the other, as after a split'
            when left_lines <> right_lines and less > 0 and is_within(more - less - less, 1000, less)
                then 'duplicate:one amount is twice the other'
            when power_of_ten > 1 and is_within(more - power_of_ten * less, 400, more)
                then 'data_quality:the decimal point is in another place'
            when bucket = 'quantity_break' then 'missing:one side may lack a trade, or part of one'
            when amounts_agree and (base_difference <> 0 or rates_differ)
                then 'fx:the amounts agree, and their conversion does not'
            when amounts_agree then 'data_quality:the totals agree, but the lines are split differently'
            when is_within(more - less, 50, less)
                or coalesce(left_fee, right_fee) > abs(difference) - coalesce(left_fee, right_fee)
                then 'fee:the difference is small beside the amount, as a charge would be'
            when left_lines <> right_lines then 'missing:one side may lack a part of it'
            else 'data_quality:one side may have the wrong amount'
        end as guess
    from compared
),

-- Both halves of one item are one break to a reader, so they need company to make a finding.
findings as (
    select common, format('{:,} breaks, {}: {}.', count(*), if(count(proved_cause) > 0, 'proved', 'suspected'), common)
        as finding
    from guessed
    where common is not null
    group by common
    having count(*) >= if(count(counterpart) > 0, 3, 2)
)

select number, break_id, key, entity, asset_class, account, security, currency, counterparty, material, due, lacking,
    left_lines, right_lines, difference, base_difference, proved_cause, steps, citations, parts, outside_document,
    side_at_fault, counterpart, counterpart_account, proposed_by, rejected,
    coalesce(proved_cause, suspected, split_part(guess, ':', 1)) as suspected_cause,
    coalesce(sentence, 'Not proved. '
        || if(starts_with(guess, suspected_cause || ':'), 'It may be ', 'The model suspects ')
        || replace(replace(replace(suspected_cause, '_', ' '), 'fx', 'FX'), '+', ' and ')
        || if(starts_with(guess, suspected_cause || ':'), ': ' || guess[length(suspected_cause) + 2:], '') || '.')
        as explanation,
    finding
from guessed
left join findings using (common)
