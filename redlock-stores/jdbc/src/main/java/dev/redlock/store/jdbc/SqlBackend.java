package dev.redlock.store.jdbc;

import dev.redlock.LockInspector.Holder;
import dev.redlock.spi.Capability;
import dev.redlock.spi.Claim;
import dev.redlock.spi.StoreContext;
import dev.redlock.store.common.BlockingBackend;
import dev.redlock.store.common.BlockingClaim;
import dev.redlock.store.common.HashedClaimRequest;
import dev.redlock.store.common.LeaseTiming;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import javax.sql.DataSource;

/** Assembles the SQL store. Its heartbeat initializes the schema, repeats failed releases and sweeps the table. */
final class SqlBackend implements BlockingBackend {
    private static final int MAX_CONCURRENT_CALLS = 5;

    /** One for each concurrent call, each renewal thread and the heartbeat. */
    private static final int MAX_CONNECTIONS = MAX_CONCURRENT_CALLS + RenewalBatcher.THREAD_COUNT + 1;

    private static final Set<Capability> CAPABILITIES = Set.of(Capability.values());

    private final LockDataSource dataSource;
    private final SchemaInitializer schemaInitializer;
    private final Sweeper sweeper;
    private final SqlClaim.Services services;
    private boolean schemaInitialized;

    SqlBackend(StoreContext context, DataSource applicationDataSource, Duration lease, boolean createTable) {
        Duration timeout = LeaseTiming.computeCallTimeout(lease);
        dataSource = LockDataSource.create(applicationDataSource, MAX_CONNECTIONS, timeout);
        StatementExecutor executor = new StatementExecutor(dataSource, timeout);
        schemaInitializer = new SchemaInitializer(executor, createTable);
        ClaimTable table = new ClaimTable(executor, lease, context.processName(), context.wallClockMicros());
        LeaseExpiryTracker expiryTracker = new LeaseExpiryTracker();
        sweeper = new Sweeper(table, expiryTracker, lease);
        services = new SqlClaim.Services(
                table,
                expiryTracker,
                new RenewalBatcher(table, lease),
                new ReleaseSender(table, sweeper::requestPurge),
                lease,
                context.wallClockMicros());
    }

    @Override
    public int getMaxConcurrentCalls() {
        return MAX_CONCURRENT_CALLS;
    }

    @Override
    public Set<Capability> getCapabilities() {
        return CAPABILITIES;
    }

    @Override
    public BlockingClaim createClaim(HashedClaimRequest request, Claim.Listener listener) {
        return new SqlClaim(services, request, listener);
    }

    @Override
    public List<Holder> findHolders(String keyHash) throws SQLException {
        return services.table().read(List.of(keyHash)).stream()
                .filter(row -> row.live() && row.holding())
                .map(row -> new Holder(
                        row.processName(),
                        Instant.EPOCH.plus(row.writtenAtMicros(), ChronoUnit.MICROS),
                        row.firstToken(),
                        row.shared()))
                .toList();
    }

    @Override
    public Duration sendHeartbeat() throws SQLException {
        if (!schemaInitialized) {
            schemaInitializer.initialize();
            schemaInitialized = true;
        }
        services.releaseSender().retryFailedReleases();
        return sweeper.sweepIfDue();
    }

    @Override
    public boolean isReady() {
        return sweeper.hasResolvedOverdueLeases();
    }

    @Override
    public void close() {
        services.renewalBatcher().close();
        dataSource.closeAction().run();
    }
}
