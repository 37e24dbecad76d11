package dev.redlock.store.jdbc;

import dev.redlock.spi.Claim;
import dev.redlock.spi.support.DaemonThreadFactory;
import dev.redlock.store.common.LeaseTiming;
import dev.redlock.store.jdbc.ClaimTable.RowSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends the renewals that have queued up during the previous statement as one statement. */
final class RenewalBatcher implements AutoCloseable {
    /** With two, one stalled connection does not stop all renewals. */
    static final int THREAD_COUNT = 2;

    private static final Logger log = LoggerFactory.getLogger(RenewalBatcher.class);

    private final ClaimTable table;
    private final Duration lease;
    private final BlockingQueue<Renewal> queue = new LinkedBlockingQueue<>();

    /** The claims that are queued or in flight. So an outage builds no backlog, and deadlines arrive in order. */
    private final Set<String> pendingClaimIds = ConcurrentHashMap.newKeySet();

    private final List<Thread> threads;
    private volatile boolean closed;

    private record Renewal(RowSet rows, Claim.Listener listener) {}

    RenewalBatcher(ClaimTable table, Duration lease) {
        this.table = table;
        this.lease = lease;
        DaemonThreadFactory factory = new DaemonThreadFactory("jdbc-bulk-renewal");
        threads = IntStream.range(0, THREAD_COUNT)
                .mapToObj(_ -> factory.newThread(this::sendUntilClosed))
                .toList();
        threads.forEach(Thread::start);
    }

    void submit(RowSet rows, Claim.Listener listener) {
        if (pendingClaimIds.add(rows.request().id())) {
            queue.add(new Renewal(rows, listener));
        }
    }

    @Override
    public void close() {
        closed = true;
        threads.forEach(Thread::interrupt);
    }

    private void sendUntilClosed() {
        try {
            while (!closed) {
                send(takeBatch());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private List<Renewal> takeBatch() throws InterruptedException {
        List<Renewal> batch = new ArrayList<>();
        int rowCount = 0;
        for (Renewal next = queue.take(); next != null; ) {
            batch.add(next);
            rowCount += next.rows().keys().size();
            next = rowCount < ClaimTable.BATCH_ROW_COUNT ? queue.poll() : null;
        }
        return batch;
    }

    private void send(List<Renewal> batch) {
        long sentAtNanos = System.nanoTime();
        try {
            Set<String> lostClaimIds = table
                    .renew(batch.stream().map(Renewal::rows).toList())
                    .stream()
                    .map(rows -> rows.request().id())
                    .collect(Collectors.toSet());
            long deadlineNanos = LeaseTiming.computeDeadlineNanos(sentAtNanos, lease);
            for (Renewal renewal : batch) {
                boolean lost = lostClaimIds.contains(renewal.rows().request().id());
                renewal.listener().onDeadlineChanged(lost ? sentAtNanos : deadlineNanos);
            }
        } catch (SQLException | RuntimeException e) {
            // The client requests them again. The heartbeat logs the cause of an outage, without the driver's URL.
            log.debug(
                    "Renewing {} claims failed with {}",
                    batch.size(),
                    e.getClass().getName());
        } finally {
            batch.forEach(
                    renewal -> pendingClaimIds.remove(renewal.rows().request().id()));
        }
    }
}
