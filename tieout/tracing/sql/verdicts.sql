-- One row for each break, as the trace leaves it. A proved one has each side's first source record.
with described as (
    select number, side, line, concat_ws('; ', path || ', row ' || row_number, {details}) as description
    from case_lines
    where number in (select number from resolved where proved_cause is not null)
),

firsts as (
    select number, arg_min(description, line) filter (side = 'left') as on_left,
        arg_min(description, line) filter (side = 'right') as on_right
    from described
    group by number
)

select break_id, suspected_cause, proved_cause, explanation, finding, owner, action, expected_clear_date,
    coalesce(steps, []) as steps, coalesce(citations, []) as citations,
    coalesce(outside_document, false) as outside_document, side_at_fault, counterpart, proposed_by,
    coalesce(rejected, []) as rejected,
    on_left || if(left_lines > 1, format('; and {:,} more', left_lines - 1), '') as left_record,
    on_right || if(right_lines > 1, format('; and {:,} more', right_lines - 1), '') as right_record
from resolved
left join firsts using (number)
order by number
