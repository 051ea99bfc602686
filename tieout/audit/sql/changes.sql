-- One row for each line that fared differently in two results of one day, which are attached as `was` and `is_now`.
-- A line of a file that both read is known by its row. A line of a file that was replaced is known by its values
-- or, if no line of the other result has those, by its id, reference and security.
create temporary table known as
with both_results as (
    select false as is_new, * from was.lines
    union all by name
    select true as is_new, * from is_now.lines
),

shared_files as (
    (select sha256 from was.stored.files union select sha256 from was.stored.carried)
    intersect
    (select sha256 from is_now.stored.files union select sha256 from is_now.stored.carried)
)

select is_new, line, group_id, hash(bucket) as bucket, hash({fields}) as content,
    if(is_shared, hash(side, sha256, read_on, row_number), content) as name,
    if(is_shared or coalesce(id, reference, security) is null, null, hash(side, id, reference, security)) as label
from (select *, sha256 in (from shared_files) as is_shared from both_results);

-- Most groups are in both results as they stand. They go first, so that only the rest are sorted.
create temporary table changes as
with groups as (
    select is_new, group_id, hash(sum(hash(name, content, bucket))) as whole from known group by all
),

uneven as (
    select whole from groups group by all having sum(if(is_new, 1, -1)) <> 0
),

numbered as (
    select *, hash(name, row_number() over (partition by is_new, name order by bucket, line)) as copy
    from known
    semi join (from groups semi join uneven using (whole)) using (is_new, group_id)
),

sought as (
    select *, label is not null and count(*) over (partition by copy) = 1 as by_label from numbered
),

paired as (
    select *,
        if(by_label, hash(label, row_number() over (partition by is_new, by_label, label order by line)), copy) as pair
    from sought
),

placed as (
    select *, sum(hash(if(by_label, label, name))) over (partition by is_new, group_id) as partners from paired
)

select old.line as line_before,
    new.line as line_after,
    case
        when old.line is null then 'added'
        when new.line is null then 'removed'
        when old.bucket <> new.bucket then 'other bucket'
        when old.content <> new.content then 'other values'
        when old.partners <> new.partners then 'other partners'
    end as change
from (from placed where not is_new) as old
full join (from placed where is_new) as new using (pair)
where change is not null
