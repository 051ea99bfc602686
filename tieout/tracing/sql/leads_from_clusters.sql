-- A part of `leads`: the other breaks of a cluster that differ from one in their account or their spelling.
union all
select distinct number, proof, cite(first_line, fields[1])
from (
    select ours.number, theirs.first_line, theirs.lacking,
        [field for field, place in {essential_fields} if ours.identity[place] is distinct from theirs.identity[place]]
            as fields,
        [loosely(value) for value in ours.identity] = [loosely(value) for value in theirs.identity] as is_respelt
    from clusters as ours
    join clusters as theirs on theirs.cluster = ours.cluster and theirs.number <> ours.number
), (values ('account'), ('identifier')) as proofs (proof)
where if(proof = 'account', fields = ['account'] and lacking is not null, is_respelt and len(fields) > 0)
