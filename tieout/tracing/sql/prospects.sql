-- One row, which says which of the searches could find anything.
select *
from (
    select count(distinct loose_name) filter (is_first) < count(*) filter (is_first) as has_namesakes,
        bool_or(is_alone and carried) as has_waiting, bool_or(is_overdue) as has_overdue
    from open_lines
), (
    select count(distinct abs(difference)) < count(difference) as has_equal_amounts from cases where lacking is not null
)
