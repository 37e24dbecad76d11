-- For PostgreSQL, MySQL, MariaDB and H2. Times are microseconds since 1970 on the database's clock.
-- One row per key of each holder and waiter, and the row 'floor' with the highest token of all deleted rows.
CREATE TABLE IF NOT EXISTS redlock_claim_v1 (
    key_hash     VARCHAR(64)  NOT NULL, -- SHA-256 of prefix and key, in hex
    claim        VARCHAR(64)  NOT NULL,
    generation   INTEGER      NOT NULL,
    state        VARCHAR(8)   NOT NULL, -- WAITING, HOLDING or RELEASED
    shared       BOOLEAN      NOT NULL,
    ticket       BIGINT       NOT NULL,
    process      VARCHAR(300) NOT NULL,
    first_token  BIGINT       NOT NULL,
    last_token   BIGINT       NOT NULL,
    written_at   BIGINT       NOT NULL,
    expires_at   BIGINT       NOT NULL,
    keep_until   BIGINT       NOT NULL,
    holder_clock BIGINT       NOT NULL, -- a version that rises with the client's own clock, or 0 once released
    lease_length BIGINT       NOT NULL,
    PRIMARY KEY (key_hash, claim, generation)
);
