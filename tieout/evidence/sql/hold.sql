-- Replaces three views with small tables: each break once, as it was last reported on the days that are open.
-- `is_open` says that this was on the last day in question, and `since` is the first day in question.
-- `difference_was` and `quantity_difference_was` are those of the day that it is compared with.
create table held_breaks as
select breaks.*, date = last_day as is_open, since, compared_with, holds_positions,
    any_value(difference) filter (date = compared_with) over same as difference_was,
    any_value(quantity_difference) filter (date = compared_with) over same as quantity_difference_was
from breaks
join ({periods}) using (recon)
window same as (partition by recon, break_id)
qualify date = max(date) over same;

create table held_break_lines as from break_lines semi join held_breaks using (recon, date, break_id);
create table held_verdicts as from verdicts semi join held_breaks using (recon, date, break_id);

drop view breaks;
drop view break_lines;
drop view verdicts;
alter table held_breaks rename to breaks;
alter table held_break_lines rename to break_lines;
alter table held_verdicts rename to verdicts
