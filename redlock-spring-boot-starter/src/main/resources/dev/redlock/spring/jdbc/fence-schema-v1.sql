-- The tables of JdbcFence, version 1, for PostgreSQL, MySQL, MariaDB and H2. Running this again changes nothing.

-- One row per key. key_hash is the SHA-256 of the key's UTF-8, and checked_at is in milliseconds since 1970.
create table if not exists redlock_fence (
    key_hash   varchar(64) not null primary key,
    token      bigint      not null,
    checks     bigint      not null,
    checked_at bigint      not null
);

-- The highest token of any pruned row. A key without a row needs at least this token.
create table if not exists redlock_fence_floor (
    schema_version integer not null primary key,
    token_floor    bigint  not null
);

insert into redlock_fence_floor (schema_version, token_floor)
select 1, 0 from (select 1 as one) seed where not exists (select 1 from redlock_fence_floor);
