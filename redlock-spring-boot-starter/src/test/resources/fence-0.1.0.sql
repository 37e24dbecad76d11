-- The schema of version 0.1.0, and rows in its format. Do not edit.

create table if not exists redlock_fence (
    key_hash   varchar(64) not null primary key,
    token      bigint      not null,
    checks     bigint      not null,
    checked_at bigint      not null
);

create table if not exists redlock_fence_floor (
    schema_version integer not null primary key,
    token_floor    bigint  not null
);

insert into redlock_fence_floor (schema_version, token_floor)
select 1, 0 from (select 1 as one) seed where not exists (select 1 from redlock_fence_floor);

-- The key "stock:\u9501" was checked twice, last with token 90. A key with token 50 was pruned.
insert into redlock_fence (key_hash, token, checks, checked_at)
values ('e38daf707a5351b09c366ee6c86080419ceae386c9654b20470f677b40ce7778', 90, 2, 1790000000000);
update redlock_fence_floor set token_floor = 50;
