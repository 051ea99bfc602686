-- One row for each term that meets a condition, the latest first.
select *, count(*) over () as _found
from terms
where {condition}
order by day desc nulls last, kind, currency, base, security, reference, value, id
limit $most
