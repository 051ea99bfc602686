-- Gives each overdue break a `doubt` if the other side has something that could be its partner.
-- Each line gives clues, and two lines on opposite sides that give the same clue may be one item.
update cases set doubt = doubts.doubt
from (
    with lines as materialized (
        select number, side, is_overdue, is_alone, name, 'name ' || nullif(name, '') as by_name,
            'reference ' || nullif({second_name}, '') as by_reference, 'size ' || abs(value) as by_size,
            'gap ' || value as by_gap, 'scope ' || walls || ' ' || sign(value) as by_scope
        from open_lines
    ),

    breaks as (
        select number, lacking, is_overdue, coalesce(difference, quantity_difference, base_difference) as gap,
            if(base_difference <> 0, concat('base ', abs(base_difference), ' ', entity), null) as by_base
        from cases
    ),

    -- With no name to go by, any open line in the same scope may be the partner, less a charge, or a part of it.
    sought as (
        select number, side,
            unnest([by_name, by_reference, by_size, by_gap, by_scope || if(name = '', '', ' unnamed')]) as clue,
            unnest([
                'an open line on the other side has its reference', 'an open line on the other side has its reference',
                'an open line on the other side has its size', 'another break differs by its size',
                'an open line on the other side has no reference to tell it apart'
            ]) as doubt
        from lines
        where is_overdue
        union all
        select number, if(lacking = 'left', 'right', 'left'), by_base,
            'an open line on the other side is worth as much in the base currency'
        from breaks
        where is_overdue
    ),

    shown as (
        select side, unnest([by_name, by_reference, by_size, if(is_alone, by_scope, null),
            if(is_alone and (name = '' or not {is_keyed}), by_scope || ' unnamed', null)]) as clue
        from lines
        union all
        select unnest(['left', 'right']), unnest([
            case when lacking is null then 'gap ' || gap when lacking = 'right' then by_base end,
            case when lacking is null then 'gap ' || -gap when lacking = 'left' then by_base end
        ])
        from breaks
    ),

    found as (
        select number, doubt from sought semi join shown on shown.clue = sought.clue and shown.side <> sought.side
        union all
        select number, least(sightings.doubt, if(is_suggested, 'matching found a possible partner', null),
            if(list_contains({silent_sides}, lacking), 'the other side sent no file today', null))
        from cases left join sightings using (break_id)
        where is_overdue
    )

    select number, min(doubt) as doubt from found group by number
) as doubts
where doubts.number = cases.number
