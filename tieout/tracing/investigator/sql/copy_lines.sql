-- One row for each line that the investigator may see: the open ones, and the matched ones that an open one repeats.
select 'line:' || line as _record, side, bucket, break_id, {fields}
from break_lines

union all by name

select distinct record as _record, side, 'matched' as bucket, {twin_fields}
from twins
