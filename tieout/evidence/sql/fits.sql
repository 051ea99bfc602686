-- One row for each break that has some of the question's clues: a test that it passes, or a word in its text.
-- A clue counts for more the fewer breaks have it.
create temp table fits as
with described as (
    select breaks.*, coalesce(left_amount, right_amount) as amount, coalesce(left_quantity, right_quantity) as quantity,
        said, concat_ws(' ', explanation, owner, said) as text
    from breaks
    left join (
        select recon, break_id, string_agg(concat_ws(' ', description, counterparty, replace(id, '-', ''), reference), ' ') as said
        from break_lines
        group by all
    ) using (recon, break_id)
),
found as (
    select recon, break_id, clue.name, clue.text is not null as is_word,
        ln(1 + (select count(*) from breaks) / count(*) over (partition by clue)) as weight
    from (select recon, break_id, unnest([{clues}]) as clue from described)
    where clue is not null
)
select recon, break_id, round(sum(weight), 6) as fit, round(sum(weight) filter (not is_word), 6) as fit_of_kind,
    list(name) filter (is_word) as words
from found
group by recon, break_id
