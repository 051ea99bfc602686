-- One row for a break and a correction worth trying, with its citations between tabs.
-- A `rate` or `terms` lead has none: it needs products that a decimal column cannot hold, so Python works it out.
with measured as (
    select *,
        sign(left_quantity) * sign(right_quantity) < 0 as quantity_flipped,
        sign(left_amount) * sign(right_amount) < 0 as amount_flipped,
        sign(left_base) * sign(right_base) < 0 and not amount_flipped as base_flipped,
        -- About a hundred, a thousand or a million times the other, for the quantity, the amount and the base amount.
        [coalesce(times between 50 and 200 or times between 500 and 2000 or times between 500000 and 2000000, false)
            for times in [
                quotient(greatest(pair[1], pair[2]), least(pair[1], pair[2]))
                for pair in [[abs(left_quantity), abs(right_quantity)], [abs(left_amount), abs(right_amount)],
                    [abs(left_base), abs(right_base)]]
            ]] as scaled
    from cases
    where is_tried
),

screened as (
    select *,
        list_filter([if(scaled[1], 'quantity', null), case when scaled[2] then 'amount'
            when scaled[3] then 'base_amount' end], lambda field: field is not null) as scaled_fields,
        (abs(left_amount), abs(left_base)) >= (abs(right_amount), abs(right_base)) as is_left_larger,
        coalesce(left_fee, right_fee) is not null as has_fee,
        -- Once another correction has moved the amount, the difference no longer says which fee to try.
        (amount_flipped and left_amount <> -right_amount) or scaled[2] or (is_two_sided and repeats is not null)
            as is_reshaped,
        [fee > 0 and (is_reshaped
                or (difference <> 0 and is_within(greatest(abs(abs(difference) - fee) - 0.02, 0), 20, fee)))
            for fee in [left_fee, right_fee, abs(left_fee - right_fee)]] as fee_fits
    from measured
),

leads as (
    select number,
        unnest(['missing', 'duplicate', 'sign', 'unit', 'unit', 'fee', 'fee', 'fee', 'rate', 'dates']) as proof,
        unnest([
            if(is_overdue and doubt is null, cite(first_line, case when difference is not null then 'amount'
                when quantity_difference is not null then 'quantity' else 'base_amount' end), null),
            repeats,
            if(quantity_flipped or amount_flipped or base_flipped, concat_ws(chr(9),
                if(quantity_flipped, cite(left_line, 'quantity'), null),
                if(amount_flipped, cite(left_line, 'amount'), null),
                if(base_flipped, cite(left_line, 'base_amount'), null)), null),
            if(len(scaled_fields) > 0 and (is_left_larger or has_fee),
                concat_ws(chr(9), cite(left_line, scaled_fields[1]), cite(left_line, scaled_fields[2])), null),
            if(len(scaled_fields) > 0 and (not is_left_larger or has_fee),
                concat_ws(chr(9), cite(right_line, scaled_fields[1]), cite(right_line, scaled_fields[2])), null),
            if(fee_fits[1] and left_fee is distinct from right_fee, cite(left_fee_line, 'fee'), null),
            if(fee_fits[2], cite(right_fee_line, 'fee'), null),
            if(fee_fits[3] and left_fee > 0 and right_fee > 0,
                cite(left_fee_line, 'fee') || chr(9) || cite(right_fee_line, 'fee'), null),
            case
                when not is_two_sided then null
                when both_state_rates
                    then if(rates_differ, cite(left_line, 'fx_rate') || chr(9) || cite(right_line, 'fx_rate'), null)
                when {has_reference_rates} and (rates_differ or base_difference <> 0) then ''
            end,
            if(bucket = 'timing_break', '', null)
        ]) as cites
    from screened
    {terms}
    {counterparts}
    {plugins}
)

from leads where cites is not null order by number, proof, cites
