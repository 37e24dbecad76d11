package dev.redlock.store.jdbc;

import dev.redlock.store.common.HashedClaimRequest;
import dev.redlock.store.jdbc.ClaimRow.State;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;

/** The statements on the table of {@code schema.sql}. */
final class ClaimTable {
    static final String NAME = "redlock_claim_v1";

    /** Bounds the bind parameters and the size of a bulk statement, and how long it holds its row locks. */
    static final int BATCH_ROW_COUNT = 500;

    /** The width of the column {@code process}. */
    static final int MAX_PROCESS_NAME_LENGTH = 300;

    private static final String FLOOR_KEY = "floor";

    /** The upper bound detects a backward step. It has slack, because {@code :now} can precede the snapshot. */
    private static final String OVERDUE = "(expires_at - :now NOT BETWEEN 1 AND 2 * lease_length)";

    private static final String LIVE = "(state = 'HOLDING' OR (state = 'WAITING' AND NOT " + OVERDUE + ")"
            + " OR (state = 'RELEASED' AND keep_until > :now))";

    /** A running holder renews when a third of its lease has elapsed; this one has not after 40%. */
    private static final String RENEWAL_LATE =
            "(state = 'HOLDING' AND 5 * (expires_at - :now) NOT BETWEEN 3 * lease_length AND 10 * lease_length)";

    private static final String RESERVED_IN_FUTURE = "(state = 'RELEASED' AND written_at > :now + lease_length)";

    private static final String SELECT_COLUMNS = "SELECT key_hash, claim, generation, state, shared, ticket, process,"
            + " first_token, last_token, written_at, holder_clock, lease_length, ";
    private static final String SELECT = SELECT_COLUMNS + LIVE + ", " + OVERDUE + " FROM " + NAME;
    private static final String SELECT_FLOOR = SELECT_COLUMNS + "FALSE, FALSE FROM " + NAME + " WHERE key_hash = ?";
    private static final String INSERT = "INSERT INTO " + NAME + " (key_hash, claim, generation, shared, ticket,"
            + " process, lease_length, keep_until, state, first_token, last_token, holder_clock, written_at,"
            + " expires_at) VALUES ";
    private static final String UPDATE = "UPDATE " + NAME + " SET ";
    private static final String END_LEASE = "state = 'RELEASED', expires_at = 0, holder_clock = 0";

    // Bulk statements find rows by key_hash and filter them with these expressions. With a plain "claim IN (...)",
    // MySQL would plan an index range for each pair of key and claim.
    private static final String GENERATION_ID = "CONCAT(claim, '/', generation)";
    private static final String VERSION_ID = "CONCAT(claim, '/', generation, '/', holder_clock)";

    private final StatementExecutor executor;
    private final long leaseMicros;
    private final String processName;
    private final LongSupplier wallClockMicros;
    private final AtomicLong lastVersion = new AtomicLong();

    /** The rows that one {@code INSERT} of a claim has created. */
    record RowSet(HashedClaimRequest request, int generation, List<String> keys) {
        String getGenerationId() {
            return request.id() + "/" + generation;
        }
    }

    /** The columns that an attempt changes. */
    record RowValues(State state, long firstToken, long lastToken) {
        static final RowValues WAITING = new RowValues(State.WAITING, 0, 0);
    }

    ClaimTable(StatementExecutor executor, Duration lease, String processName, LongSupplier wallClockMicros) {
        this.executor = executor;
        this.leaseMicros = toMicros(lease.toNanos());
        this.processName = processName.substring(0, Math.min(processName.length(), MAX_PROCESS_NAME_LENGTH));
        this.wallClockMicros = wallClockMicros;
    }

    /** Reads the keys' rows and the token floor, as of one moment. */
    List<ClaimRow> read(List<String> keys) throws SQLException {
        // The floor is read last, so that even without a snapshot it covers every row that was purged meanwhile.
        return executor.query(
                SELECT + whereKeyIn(keys) + " UNION ALL " + SELECT_FLOOR,
                concat(keys, List.of(FLOOR_KEY)),
                ClaimTable::readRow);
    }

    void insert(RowSet rows, RowValues values) throws SQLException {
        HashedClaimRequest request = rows.request();
        List<Object> sharedColumns = concat(
                List.of(request.id(), rows.generation(), request.shared(), request.enqueuedAt()),
                List.of(processName, leaseMicros),
                toArguments(values));
        List<Object> arguments = new ArrayList<>();
        // In index order, so that two inserts do not deadlock on gap locks.
        rows.keys().stream().sorted().forEach(key -> arguments.addAll(concat(List.of(key), sharedColumns)));
        executor.update(
                INSERT + repeat("(?, ?, ?, ?, ?, ?, ?, 0, ?, ?, ?, ?, :now, :now + ?)", rows.keys()), arguments);
    }

    /** Returns false if some of the rows have been expired or purged. */
    boolean replace(RowSet rows, RowValues values) throws SQLException {
        return updateAll(
                rows,
                "state = ?, first_token = ?, last_token = ?, holder_clock = ?, written_at = :now, expires_at = :now + ?",
                toArguments(values),
                "state <> 'RELEASED'");
    }

    /** Returns false if some of the rows no longer hold their key. */
    boolean reserve(RowSet rows, long durationNanos) throws SQLException {
        return updateAll(
                rows,
                "keep_until = :now + ?, written_at = :now",
                List.of(toMicros(durationNanos)),
                "state = 'HOLDING'");
    }

    /** Releases the claim's rows up to a generation. They stay until the next sweep, because they carry the token. */
    void release(HashedClaimRequest request, int lastGeneration, long retentionNanos) throws SQLException {
        String reservation = retentionNanos > 0 ? "written_at = :now, keep_until = :now + ?" : "keep_until = ?";
        executor.update(
                UPDATE + END_LEASE + ", " + reservation + whereKeyIn(request.keys())
                        + " AND claim = ? AND generation <= ?",
                concat(List.of(toMicros(retentionNanos)), request.keys(), List.of(request.id(), lastGeneration)));
    }

    /** Renews granted claims with one statement. Returns those that have lost a row, and so are not renewed. */
    List<RowSet> renew(List<RowSet> grants) throws SQLException {
        List<String> keys =
                grants.stream().flatMap(grant -> grant.keys().stream()).toList();
        List<String> ids = grants.stream().map(RowSet::getGenerationId).toList();
        String condition =
                whereKeyIn(keys) + " AND state = 'HOLDING' AND " + GENERATION_ID + " IN (" + repeat("?", ids) + ")";
        int rowCount = executor.update(
                UPDATE + "expires_at = :now + ?, holder_clock = ?" + condition,
                concat(List.of(leaseMicros, allocateVersion()), keys, ids));
        if (rowCount == keys.size()) {
            return List.of();
        }
        // A granted claim's rows never return to HOLDING, so the update has matched all that are in that state now.
        Map<String, Long> rowCounts = executor
                .query(
                        "SELECT " + GENERATION_ID + " FROM " + NAME + condition,
                        concat(keys, ids),
                        row -> row.getString(1))
                .stream()
                .collect(Collectors.groupingBy(id -> id, Collectors.counting()));
        return grants.stream()
                .filter(grant -> rowCounts.getOrDefault(grant.getGenerationId(), 0L)
                        < grant.keys().size())
                .toList();
    }

    /** Ends the leases of those rows whose version is unchanged. Their reservations and tokens stay. */
    void expire(List<ClaimRow> rows) throws SQLException {
        for (List<ClaimRow> batch : partition(rows)) {
            List<String> keys = getKeys(batch);
            List<String> ids = batch.stream().map(ClaimRow::getVersionId).toList();
            executor.update(
                    UPDATE + END_LEASE + whereKeyIn(keys) + " AND " + VERSION_ID + " IN (" + repeat("?", ids) + ")",
                    concat(keys, ids));
        }
    }

    /** Scans the table for rows that are not live, late holders, and reservations from before a backward clock step. */
    List<ClaimRow> findSweepCandidates() throws SQLException {
        return executor.query(
                SELECT + " WHERE key_hash <> ? AND (NOT " + LIVE + " OR " + RENEWAL_LATE + " OR " + RESERVED_IN_FUTURE
                        + ")",
                List.of(FLOOR_KEY),
                ClaimTable::readRow);
    }

    /** Starts reservations that were written in the future again from now, with their original duration. */
    void restartReservations(List<ClaimRow> rows) throws SQLException {
        for (List<ClaimRow> batch : partition(rows)) {
            List<String> keys = getKeys(batch);
            // MySQL assigns from left to right, so written_at must come last.
            executor.update(
                    UPDATE + "keep_until = :now + keep_until - written_at, written_at = :now" + whereKeyIn(keys)
                            + " AND " + RESERVED_IN_FUTURE,
                    keys);
        }
    }

    /** Deletes rows that are not live, after raising the token floor to their tokens. */
    void purge(List<ClaimRow> rows) throws SQLException {
        for (List<ClaimRow> batch : partition(rows)) {
            long floor = batch.stream().mapToLong(ClaimRow::lastToken).max().orElseThrow();
            raiseFloor(floor);
            List<String> keys = getKeys(batch);
            executor.update(
                    "DELETE FROM " + NAME + whereKeyIn(keys) + " AND last_token <= ? AND NOT " + LIVE,
                    concat(keys, List.of(floor)));
        }
    }

    private void raiseFloor(long floor) throws SQLException {
        String raise = UPDATE + "last_token = GREATEST(last_token, ?) WHERE key_hash = ?";
        if (executor.update(raise, List.of(floor, FLOOR_KEY)) > 0) {
            return;
        }
        try {
            executor.update(
                    INSERT + "(?, '', 0, FALSE, 0, '', 0, 0, 'RELEASED', 0, ?, 0, 0, 0)", List.of(FLOOR_KEY, floor));
        } catch (SQLException e) {
            // Class 23: another client has just inserted it.
            if (!StatementExecutor.hasState(e, "23")) {
                throw e;
            }
            executor.update(raise, List.of(floor, FLOOR_KEY));
        }
    }

    private boolean updateAll(RowSet rows, String assignments, List<?> arguments, String condition)
            throws SQLException {
        int rowCount = executor.update(
                UPDATE + assignments + whereKeyIn(rows.keys()) + " AND claim = ? AND generation = ? AND " + condition,
                concat(arguments, rows.keys(), List.of(rows.request().id(), rows.generation())));
        return rowCount == rows.keys().size();
    }

    private List<Object> toArguments(RowValues values) {
        return List.of(values.state().name(), values.firstToken(), values.lastToken(), allocateVersion(), leaseMicros);
    }

    /** Versions follow the wall clock, because clients of version 0.1.0 read the column as the holder's clock. */
    private long allocateVersion() {
        return lastVersion.accumulateAndGet(wallClockMicros.getAsLong(), (last, clock) -> Math.max(last + 1, clock));
    }

    private static ClaimRow readRow(ResultSet row) throws SQLException {
        return new ClaimRow(
                row.getString(1),
                row.getString(2),
                row.getInt(3),
                State.valueOf(row.getString(4)),
                row.getBoolean(5),
                row.getLong(6),
                row.getString(7),
                row.getLong(8),
                row.getLong(9),
                row.getLong(10),
                row.getLong(11),
                row.getLong(12),
                row.getBoolean(13),
                row.getBoolean(14));
    }

    private static long toMicros(long nanos) {
        return Math.ceilDiv(nanos, TimeUnit.MICROSECONDS.toNanos(1));
    }

    private static List<List<ClaimRow>> partition(List<ClaimRow> rows) {
        return rows.stream().gather(Gatherers.windowFixed(BATCH_ROW_COUNT)).toList();
    }

    private static List<String> getKeys(List<ClaimRow> rows) {
        return rows.stream().map(ClaimRow::keyHash).distinct().toList();
    }

    private static String whereKeyIn(List<String> keys) {
        return " WHERE key_hash IN (" + repeat("?", keys) + ")";
    }

    private static String repeat(String sql, Collection<?> elements) {
        return String.join(", ", Collections.nCopies(elements.size(), sql));
    }

    private static List<Object> concat(List<?>... parts) {
        List<Object> all = new ArrayList<>();
        for (List<?> part : parts) {
            all.addAll(part);
        }
        return all;
    }
}
