-- open_lines: one row for each line of an open break, with what another line could be known as its partner by.
create table open_lines as
select number, break_id, line, side, carried, line = first_line as is_first, lacking is not null as is_alone,
    is_overdue, walls, {value} as value, least(posting_date, trade_date, settle_date) as dated,
    {reference} as reference, {bare_name} as name, {spelling} as spelling, hash({loose_name}) as loose_name
from case_lines
join (select number, break_id, first_line, lacking, is_overdue, walls from cases where bucket <> 'timing_break')
    using (number)
