-- breaks: the view of that name as a table, one row for each break. Every page reads it, and the view joins two files.
-- Threads would each fill a table of their own and then merge them, which takes a third longer.
set threads = 1;
create table held as from breaks;
reset threads;
drop view breaks;
alter table held rename to breaks
