-- Marks each one-sided break whose amount is open on the other side too, under whatever reference.
update cases set is_mirrored = true, is_mirror_unnamed = list_contains(unnamed_sides, lacking)
from (
    select unnest(list(number)) as number, list(distinct if(named(reference) = '', side, '')) as unnamed_sides
    from cases
    join (select number, side, reference from open_lines where is_first) using (number)
    where lacking is not null and difference <> 0
    group by entity, currency, if(side = 'left', difference, -difference)
    having min(side) <> max(side)
) as mirrors
where mirrors.number = cases.number
