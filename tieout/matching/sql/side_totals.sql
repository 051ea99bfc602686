-- side_totals: one row for each currency of each side's new lines, and of its carried ones.
create table side_totals as
select 'left' as part, {left_currency} as currency, {sums} from left_lines group by all
union all
select 'right', {right_currency}, {sums} from right_lines group by all
union all
select 'carried ' || side, currency, {sums} from carried group by all
