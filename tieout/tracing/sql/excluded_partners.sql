-- Adds to `sightings` one row for each carried, one-sided break whose partner may be an excluded row.
insert into sightings
with waiting as materialized (
    select break_id, side, barely(reference) as reference, abs(value) as extent
    from open_lines where is_alone and carried
),

rows as (
    select side, date, text, regexp_split_to_array(text, '[,;\t|"]') as cells
    from ({set_aside})
    where kind = 'excluded' and side in (select if(side = 'left', 'right', 'left') from waiting)
),

-- A row is kept as one text, so a number with commas in it may have been cut into several cells.
cells as (
    select side, date, unnest(flatten([cells, regexp_split_to_array(text, '[\s;|"]'), flatten([
        [array_to_string(cells[place - 1:place + more], ',') for more in [0, 1, 2]]
        for cell, place in cells if place > 1 and regexp_matches(cell, '^\d\d\d?(\D|$)')
    ])])) as cell
    from rows
),

excluded as materialized (select side, trim(cell) as cell, min(date) as date from cells group by all),

mentions as (
    select side, barely(cell) as reference, min(date) as date from excluded group by all
),

figures as (
    select side, date, regexp_replace(cell, '[^\d.,]', '', 'g') as digits
    from excluded
    where regexp_full_match(cell, '[^[:alnum:]]*\d[\d.,'' ]*[^[:alnum:]]*(CR|DR)?')
),

amounts as (
    select side, min(date) as date, try_cast(spelling as decimal(38, 18)) as extent
    from (select *, unnest([replace(digits, ',', ''), translate(digits, ',.', '.')]) as spelling from figures)
    group by all
),

found as (
    select break_id, date, 'an excluded row on the other side has its reference' as doubt
    from waiting
    join mentions on mentions.side <> waiting.side and mentions.reference = nullif(waiting.reference, '')
    union all
    select break_id, date, 'an excluded row on the other side has its size'
    from waiting
    join amounts on amounts.side <> waiting.side and amounts.extent = waiting.extent
)

select break_id, min(date), doubt from found group by all
