-- resolved: one row for each break: its verdict, with the owner, action and date that the table of owners proposes.
create table resolved as
with verdicts as (
    select *, if(side_at_fault = {ledger}, 'ledger', if(side_at_fault is null, null, 'other')) as at_fault,
        string_split(suspected_cause, '+') as causes
    from ({judged})
),

assigned as (select *, {assignment} as assignment, {days}[assignment] as days from verdicts as cases)

select assigned.*, {owners}[assignment] as owner, {actions}[assignment] as action,
    if(days = 0, due, ends.day) as expected_clear_date
from assigned
join calendar as starts on starts.day = assigned.due
left join calendar as ends on ends.ordinal = starts.ordinal + days and ends.is_open
