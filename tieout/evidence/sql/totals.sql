-- One row for each reconciliation and currency among the chosen breaks. Currencies are never added.
select recon, currency, count(*) as reported, count(*) filter (is_open) as open,
    sum(count(*) filter (is_open)) over (partition by recon) as open_in_all,
    sum(difference) filter (is_open) as net, sum(abs(difference)) filter (is_open) as gross,
    count(*) filter (is_open and material) as material, count(proved_cause) filter (is_open) as proved,
    min(first_seen) filter (is_open) as oldest,
    list(break_id order by is_open desc, size desc, break_id)[:$cited] as largest
from chosen
group by recon, currency
order by open desc, reported desc, recon, currency
limit $most
