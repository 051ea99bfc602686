-- Gives a `basket` to each unproved position that moved by the same share as many others in its fund.
update cases set basket = baskets.common
from (
    -- Shares are in whole billionths.
    with moves as materialized (
        select number, concat_ws(' ', entity, account) as fund,
            try(quotient(1000000000 * (right_quantity - left_quantity), left_quantity)::bigint)::hugeint as share,
            quotient(1000000000::decimal(10, 0), abs(left_quantity))::hugeint as one_unit
        from cases
        where bucket = 'quantity_break' and left_quantity <> 0 and left_quantity <> right_quantity
            and number not in (select number from proofs where proved_cause is not null)
    ),

    stepped as (
        select *, count(*) over (partition by fund) as breaks,
            coalesce(100 * (share - lag(share) over (partition by fund order by share, number)) > 3 * abs(share), true)
                as is_first
        from moves
        where share is not null
    ),

    placed as (
        select *, count(*) filter (is_first) over (partition by fund order by share, number) as place from stepped
    ),

    -- A creation or a redemption moves every holding in its basket by one share. A fund may have several in a day.
    shares as (
        select fund, quantile_disc(share, 0.5) as usual
        from placed
        group by fund, place
        having count(*) >= 5 and 10 * count(*) >= min(breaks) and 4 * (max(share) - min(share)) <= abs(usual)
    )

    select number, format('holdings of {} moved alike, by about {}{}%, as in a {} that {} does not have',
        coalesce(nullif(fund, ''), 'the fund'), if(usual > 0, '+', '-'),
        round(abs(usual)::decimal(20, 0) * 0.0000001, 2)::text, if(usual > 0, 'creation', 'redemption'), {left})
        as common
    from moves
    join shares using (fund)
    where 10 * (abs(share - usual) - one_unit) <= abs(usual) and 2 * abs(share - usual) <= abs(usual)
    qualify row_number() over (partition by number order by abs(share - usual), usual) = 1
) as baskets
where baskets.number = cases.number
