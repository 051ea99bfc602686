-- case_lines: one row for each line of a break.
create table held_lines as
select group_id as number, line, side, path, row_number, carried, read_on, first_seen, {mapped} from {break_lines};
create view case_lines as select *, {unmapped} from held_lines;

-- calendar: one row for each day that an expected date can fall on, with the business days up to and including it.
create table calendar as
select day::date as day, not (list_contains({weekend}, isodow(day) - 1) or list_contains({holidays}, day::date))
    as is_open, count(*) filter (is_open) over (order by day) as ordinal
from (select unnest(range(coalesce(min(first_seen), {today}), {today} + 1400, interval 1 day)) as day from held_lines);

-- cases: one row for each break, with what the proposers screen it by.
create table cases as
with sides as (
    select number,
        min(line) as first_line,
        min(line) filter (side = 'left') as left_line,
        min(line) filter (side = 'right') as right_line,
        min(line) filter (side = 'left' and fee <> 0) as left_fee_line,
        min(line) filter (side = 'right' and fee <> 0) as right_fee_line,
        abs(sum(fee) filter (side = 'left' and abs(fee) < {fee_limit})) as left_fee,
        abs(sum(fee) filter (side = 'right' and abs(fee) < {fee_limit})) as right_fee,
        count(*) > {most_lines} as has_too_many_lines,
        count(*) filter (abs(fee) >= {fee_limit}) > 0 as has_too_large_a_fee,
        sum(if(side = 'left', {value}, -{value})) as net,
        min({walls}) as walls,
        count(fx_rate) filter (side = 'left') > 0 and count(fx_rate) filter (side = 'right') > 0 as both_state_rates,
        min(fx_rate) <> max(fx_rate) as rates_differ,
        min(least(posting_date, trade_date, settle_date)) as first_date,
        max(greatest(posting_date, trade_date, settle_date)) as last_date,
        max(read_on) as last_read,
        if(min(counterparty) = max(counterparty), min(counterparty), null) as counterparty,
        bool_or({is_suggested}) as is_suggested,
        bool_or(regexp_matches(description, '(?i)\b(fees?|charges?|commission|interest)\b')) as is_charge
    from case_lines
    group by number
),

cases as (
    select sides.*, break_id, bucket, key, entity, asset_class, account, security, currency, material, size,
        coalesce(breaks.first_seen, {today}) as first_seen, left_lines, right_lines,
        difference, base_difference, quantity_difference,
        not (has_too_many_lines or has_too_large_a_fee) as is_tried,
        left_lines > 0 and right_lines > 0 as is_two_sided,
        case when left_lines = 0 then 'left' when right_lines = 0 then 'right' end as lacking,
        coalesce(left_amount, 0) as left_amount, coalesce(right_amount, 0) as right_amount,
        coalesce(left_base_amount, 0) as left_base, coalesce(right_base_amount, 0) as right_base,
        coalesce(left_quantity, 0) as left_quantity, coalesce(right_quantity, 0) as right_quantity,
        {windows}[coalesce(try_cast(split_part(pass, '.', 1) as int), 1)] as window_days
    from {breaks} as breaks
    join sides on sides.number = breaks.group_id
),

-- The wait starts when the newest line came, or on its own last date if that is later: never for a back-dated line.
waits as (
    select *, least(greatest(first_seen, if({transactions} and (lacking is not null or bucket = 'timing_break'),
            greatest(last_date, last_read), null)), {today} + 366) as since,
        if(lacking is null, 0, {lag}) as lag_days
    from cases
)

select waits.* exclude (since, lag_days), coalesce(if(lag_days = 0, since, ends.day), since) as due,
    {transactions} and lacking is not null and due < {today} as is_overdue,
    -- Later steps fill these in, on the days that need them: even on no rows, a query takes milliseconds to plan.
    null::bigint as cluster, null::text as doubt, null::text as repeats, null::text as hint, null::text as basket,
    false as is_mirrored, false as is_mirror_unnamed
from waits
join calendar as starts on starts.day = waits.since
left join calendar as ends on ends.ordinal = starts.ordinal + waits.lag_days and ends.is_open;

create table matched_lines as
select {today} as date, line, side, path, row_number, read_on, {columns}, {unmapped} from held_lines limit 0;
create table twins as select null::text as record, null::bigint as number, *, true as is_alike from matched_lines;
create table sightings (break_id text, date date, doubt text);
create table term_fits (number bigint, break_id text, id text)
