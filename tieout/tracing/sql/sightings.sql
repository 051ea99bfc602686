-- met_lines: the lines in `met`, whole.
create table met_lines as
select date, line, side, path, row_number, read_on, pass, bucket, is_offset, {mapped}, {unmapped}
from searched.main.lines semi join met using (date, line)
where list_contains({dates}::date[], date);

-- Adds to `sightings` one row for each one-sided break and way in which its partner may be among them.
insert into sightings
with described as (
    select side, date, {reference} as reference, if(pass similar to '\d+\. by (key|total).*', {bare_name}, '') as name,
        if(bucket = 'matched' and not is_offset, abs({value}), null) as extent
    from met_lines
),

-- A line that a key matched has its own partner. One matched on its amount alone may have been given the wrong one.
shown as (
    select side, clue, min(date) as date
    from (
        select side, date, unnest(['reference ' || reference, 'size ' || extent, 'size ' || extent || ' ' || name])
            as clue
        from described
    )
    group by all
),

sought as (
    select break_id, side,
        unnest(['reference ' || reference, size || if(name = '', '', ' '), size || ' ' || nullif(name, '')]) as clue,
        'a matched line on the other side has its ' || unnest(['reference', 'size', 'reference']) as doubt
    from (select *, if(carried, 'size ' || abs(value), null) as size from open_lines where is_alone)
)

select break_id, min(date), doubt
from sought join shown on shown.clue = sought.clue and shown.side <> sought.side
group by all;

-- Adds to `matched_lines` those that a one-sided break may repeat.
insert into matched_lines by name
select * exclude (pass, bucket, is_offset)
from met_lines
where not is_offset and (side, {reference}, abs({value}))
    in (select (side, reference, abs(value)) from open_lines where is_alone and reference is not null)
