package dev.redlock.internal.quorum;

import dev.redlock.internal.quorum.membership.Membership;
import dev.redlock.internal.quorum.membership.Node;
import dev.redlock.internal.quorum.membership.QuorumConfig;
import dev.redlock.internal.quorum.transport.NodeRequest;
import dev.redlock.internal.quorum.transport.NodeRequest.Scan;
import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.internal.quorum.transport.NodeResponse.ScannedRecord;
import dev.redlock.spi.EventLoop;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Scans one node's lock table for records that are overdue for renewal, and purges each that stays unchanged for its
 * whole lease span. A crashed holder's key is then free before anyone asks for it.
 */
final class Sweeper implements Membership.Listener {
    /** A record is overdue at 0.35 leases, so the next pass and the observation end within 1.5 leases. */
    private static final int PASSES_PER_LEASE = 10;

    /** A larger table has running clients, which sweep it, and reading it all would delay the start. */
    private static final int MAX_START_PAGES = 25;

    /** The start does not wait for another client's much longer lease. */
    private static final long MAX_START_WAIT_MILLIS = 60_000;

    private static final int MAX_KEYS_PER_PURGE = 256;

    private final Node node;
    private final EventLoop loop;
    private final long intervalNanos;
    private final long maxStartWaitMillis;

    /** The ids of the records whose purge is scheduled. */
    private final Set<String> observedIds = new HashSet<>();

    /** The ids of the records that were overdue in every pass since the start; null before the first has ended. */
    private @Nullable Set<String> overdueSinceStart;

    private EventLoop.Timer scanTimer = EventLoop.Timer.NONE;
    private boolean started;
    private boolean stopped;

    Sweeper(Node node, EventLoop loop, QuorumConfig config) {
        this.node = node;
        this.loop = loop;
        this.intervalNanos = config.leaseNanos() / PASSES_PER_LEASE;
        this.maxStartWaitMillis = Math.max(MAX_START_WAIT_MILLIS, config.getLeaseSpanMillis());
    }

    /** Returns whether the start should wait, so that a process which tries only once gets a crashed holder's key. */
    boolean delaysStart() {
        return overdueSinceStart == null || !overdueSinceStart.isEmpty();
    }

    @Override
    public void onStateChanged() {
        if (!started && !stopped && node.isUp()) {
            started = true;
            startPass();
        }
    }

    void stop() {
        stopped = true;
        scanTimer.cancel();
    }

    private void startPass() {
        if (node.isUp()) {
            new Pass().readPage(Scan.BOUNDARY_CURSOR);
        } else {
            scanTimer = loop.schedule(intervalNanos, this::startPass);
        }
    }

    private void schedulePurge(long leaseSpanMillis, List<ScannedRecord> records) {
        loop.schedule(
                TimeUnit.MILLISECONDS.toNanos(leaseSpanMillis),
                () -> splitIntoRequests(records).forEach(part -> {
                    NodeRequest purge = new NodeRequest.PurgeExpired(
                            part.stream().map(ScannedRecord::key).distinct().toList(),
                            part.stream()
                                    .map(scanned -> scanned.record().getId())
                                    .toList());
                    node.getChannel().send(purge, _ -> part.forEach(this::endObservation));
                }));
    }

    /** A server may return more than the requested page size. */
    private static <T> Stream<List<T>> splitIntoRequests(List<T> items) {
        return items.stream().gather(Gatherers.windowFixed(MAX_KEYS_PER_PURGE));
    }

    private void endObservation(ScannedRecord scanned) {
        observedIds.remove(getObservationId(scanned));
        if (overdueSinceStart != null) {
            overdueSinceStart.remove(getObservationId(scanned));
        }
    }

    /** A lock on several keys has one record id on all of them. */
    private static String getObservationId(ScannedRecord scanned) {
        return scanned.record().getId() + " " + scanned.key();
    }

    /** One scan of the whole table. */
    private final class Pass {
        private final long startNanos = loop.nanoTime();

        /** Such a pass is not skipped for another client's, and collects the ids of the overdue records. */
        private final boolean forStart = delaysStart();

        private final Set<String> overdueIds = new HashSet<>();
        private int pageCount;

        void readPage(String cursor) {
            long sentNanos = loop.nanoTime();
            long minIntervalMillis = forStart ? 0 : Math.max(1, TimeUnit.NANOSECONDS.toMillis(intervalNanos * 4 / 5));
            node.getChannel().send(new Scan(cursor, NodeRequest.ScanFilter.OVERDUE, minIntervalMillis), response -> {
                if (stopped) {
                    return;
                }
                if (response instanceof NodeResponse.Page page) {
                    observe(page);
                    if (!page.cursor().equals(Scan.BOUNDARY_CURSOR) && !(forStart && ++pageCount == MAX_START_PAGES)) {
                        // A long pass leaves the node two thirds of its time.
                        long delayNanos = forStart ? 0 : Math.min(intervalNanos / 2, 2 * (loop.nanoTime() - sentNanos));
                        scanTimer = loop.schedule(delayNanos, () -> readPage(page.cursor()));
                        return;
                    }
                }
                end();
            });
        }

        private void observe(NodeResponse.Page page) {
            splitIntoRequests(page.purgeableKeys())
                    .forEach(keys -> node.getChannel().send(new NodeRequest.PurgeExpired(keys, List.of()), _ -> {}));
            Map<Long, List<ScannedRecord>> byLeaseSpan = new TreeMap<>();
            for (ScannedRecord scanned : page.records()) {
                long leaseSpanMillis = scanned.record().leaseSpanMillis();
                if (forStart && leaseSpanMillis <= maxStartWaitMillis) {
                    overdueIds.add(getObservationId(scanned));
                }
                if (observedIds.add(getObservationId(scanned))) {
                    byLeaseSpan
                            .computeIfAbsent(leaseSpanMillis, _ -> new ArrayList<>())
                            .add(scanned);
                }
            }
            byLeaseSpan.forEach(Sweeper.this::schedulePurge);
        }

        private void end() {
            if (overdueSinceStart == null) {
                overdueSinceStart = overdueIds;
            } else {
                overdueSinceStart.retainAll(overdueIds);
            }
            long delayNanos = pageCount > 0 ? intervalNanos : startNanos + intervalNanos - loop.nanoTime();
            scanTimer = loop.schedule(Math.max(intervalNanos / 2, delayNanos), Sweeper.this::startPass);
        }
    }
}
