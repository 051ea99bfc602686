-- One row for each matched line that is asked about, with its `place` among them, and for a few others of its group.
with named as (
    select recon, date, group_id, line, row_number() over (order by {fit} desc, date desc, recon, line) as place
    from (select *, list_contains($held::text[], recon) as holds_positions from lines)
    where bucket = 'matched' and {asked}
    qualify place <= $most
)
select lines.*, named.place
from lines
semi join named as grouped using (recon, date, group_id)
left join named using (recon, date, line)
qualify row_number() over (partition by recon, date, lines.group_id order by place nulls last, line) <= 2 * $most
order by place nulls last, line
