-- clusters: one row for each of a few breaks that have one name and one size, and so may be a single item.
create table clusters as
with named as (
    select number, first_line, lacking, account, hash(loose_name, currency) as name,
        abs(coalesce(difference, quantity_difference, base_difference)) as extent
    from cases
    join (select number, loose_name from open_lines where is_first) using (number)
    qualify count(*) over (partition by name) > 1 and count(lacking) over (partition by name) > 0
),

stepped as (
    select *, coalesce(extent - lag(extent) over (partition by name order by extent, number) > {widest_tolerance}, true)
        as is_first
    from named
),

grouped as (
    select *, count(*) filter (is_first) over (partition by name order by extent, number) as place from stepped
)

select number, first_line, lacking, identity, min(number) over cluster as cluster,
    count(distinct loosely(account)) over cluster > 1 as is_elsewhere,
    count(distinct identity) over cluster > 1 as is_spelt_otherwise
from grouped
join (select line as first_line, {essential_values} as identity from case_lines) using (first_line)
window cluster as (partition by name, place)
qualify count(*) over cluster between 2 and 12;

update cases set hint = 'data_quality:another break has its identifier with other punctuation or zeros'
where number in (
    select unnest(list(number)) from open_lines
    where is_first and name <> '' group by name having min(spelling) <> max(spelling)
);

update cases set cluster = clusters.cluster, hint = case
    when is_elsewhere then 'mapping:a break of the same size is open in another account'
    when is_spelt_otherwise and cases.lacking is not null
        then 'data_quality:a break of the same size is open under a similar identifier'
    else hint
end
from clusters
where clusters.number = cases.number
