-- One row for each side that values a security on a day, with its lots added up.
-- The newest days come first, and within a day the securities whose sides' prices differ.
with valued as (
    select recon, date, security, currency, side, sum(amount) as amount, sum(quantity) as quantity,
        list({'path': path, 'sha256': sha256, 'row_number': row_number} order by line)[:$cited] as places
    from lines
    where recon in {recons} and security is not null and amount is not null and quantity is not null and not is_offset
        and {asked}
    group by recon, date, security, currency, side
    having sum(quantity) <> 0
),
compared as (
    select *,
        count(distinct decimal_division(amount::decimal(30, 10), nullif(quantity::decimal(30, 10), 0), 4))
            over (partition by recon, date, security, currency) as prices
    from valued
)
from compared
qualify dense_rank() over (order by date desc, prices desc, recon, security, currency) <= $most + 1
order by date desc, prices desc, recon, security, currency, side
