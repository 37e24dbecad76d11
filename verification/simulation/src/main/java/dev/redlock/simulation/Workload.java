package dev.redlock.simulation;

import static dev.redlock.simulation.EventScheduler.MICROSECOND;
import static dev.redlock.simulation.EventScheduler.MILLISECOND;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Callers that repeatedly acquire a lock, hold it, close it and idle, until they are stopped. */
final class Workload {

    enum CallerBehavior {
        FAIR,
        SHARED,
        BACKGROUND_RELEASE,
        SEVERAL_KEYS,
        /** Acquires a later key while it holds an earlier one. */
        NESTED,
        HOLD_AT_LEAST,
        HOLD_AT_MOST,
        TRY_ONCE,
        TIMEOUT,
        CANCEL
    }

    final List<String> keys;

    /** The longest holdAtLeast that a caller has requested. */
    long maxHoldAtLeastNanos;

    private final SimCluster cluster;
    private final SeededRandom random;
    private final Set<CallerBehavior> behaviors = EnumSet.noneOf(CallerBehavior.class);
    private final Set<SimClient> activeClients = new HashSet<>();
    private final long maxHoldNanos;
    private final long maxIdleNanos;
    private boolean alwaysFair;
    private boolean stopped;

    /** Each run uses a random subset of the allowed behaviors, which finds more failures than always using all. */
    Workload(SimCluster cluster, int keyCount, Set<CallerBehavior> allowed, long maxHoldNanos, long maxIdleNanos) {
        this.cluster = cluster;
        this.random = cluster.random;
        this.keys = List.of("a", "b", "c").subList(0, keyCount);
        this.maxHoldNanos = maxHoldNanos;
        this.maxIdleNanos = maxIdleNanos;
        for (CallerBehavior behavior : CallerBehavior.values()) {
            if (allowed.contains(behavior) && random.isOneIn(2)) {
                behaviors.add(behavior);
            }
        }
        cluster.scheduler.trace(() -> "callers use " + keys + " and " + behaviors);
    }

    void makeAllCallersFair() {
        alwaysFair = true;
    }

    /** Adds one to three callers. */
    void addCallers(SimClient client) {
        activeClients.add(client);
        for (int i = random.nextInt(1, 3); i > 0; i--) {
            scheduleNextAcquire(client);
        }
    }

    /** The client's callers start no further acquire. Those in progress continue. */
    void removeCallers(SimClient client) {
        activeClients.remove(client);
    }

    void stopAllCallers() {
        stopped = true;
    }

    private boolean isActive(SimClient client) {
        return !stopped && activeClients.contains(client) && client.isOpen();
    }

    private boolean chooseBehavior(CallerBehavior behavior) {
        return behaviors.contains(behavior) && random.isOneIn(3);
    }

    private void scheduleNextAcquire(SimClient client) {
        client.loop.scheduleInProcess(random.nextLogUniform(10 * MICROSECOND, maxIdleNanos), () -> {
            if (isActive(client)) {
                startAcquire(client, keys, () -> scheduleNextAcquire(client));
            }
        });
    }

    private void startAcquire(SimClient client, List<String> candidateKeys, Runnable continuation) {
        SimAcquire acquire = client.acquire(createSpec(client, candidateKeys));
        if (chooseBehavior(CallerBehavior.CANCEL)) {
            client.loop.scheduleInProcess(random.nextLogUniform(10 * MICROSECOND, 100 * MILLISECOND), () -> {
                if (acquire.isWaiting()) {
                    cluster.statistics.addCoverage("acquire cancelled");
                    acquire.cancel();
                }
            });
        }
        acquire.setCompletionListener(() -> {
            List<String> laterKeys =
                    keys.subList(keys.indexOf(acquire.spec.keys().getLast()) + 1, keys.size());
            if (acquire.state != SimAcquire.State.GRANTED) {
                // Without a delay, a caller that is refused without I/O would spin.
                client.loop.scheduleInProcess(random.nextLogUniform(MILLISECOND, 200 * MILLISECOND), continuation);
            } else if (!laterKeys.isEmpty() && isActive(client) && chooseBehavior(CallerBehavior.NESTED)) {
                cluster.statistics.addCoverage("acquire nested");
                startAcquire(client, laterKeys, () -> acquire.close(continuation));
            } else {
                long holdNanos = random.nextLogUniform(10 * MICROSECOND, maxHoldNanos);
                client.loop.scheduleInProcess(holdNanos, () -> acquire.close(continuation));
            }
        });
    }

    private AcquireSpec createSpec(SimClient client, List<String> candidateKeys) {
        List<String> requestedKeys = new ArrayList<>(candidateKeys);
        if (!chooseBehavior(CallerBehavior.SEVERAL_KEYS)) {
            requestedKeys = List.of(random.pickElement(candidateKeys));
        } else if (requestedKeys.size() > 2 && random.isOneIn(2)) {
            requestedKeys.remove(random.pickElement(candidateKeys));
        }
        long leaseNanos = client.settings.leaseNanos();
        long holdAtLeastNanos =
                chooseBehavior(CallerBehavior.HOLD_AT_LEAST) ? random.nextLogUniform(MILLISECOND, 3 * leaseNanos) : 0;
        long holdAtMostNanos = chooseBehavior(CallerBehavior.HOLD_AT_MOST)
                ? holdAtLeastNanos + random.nextLogUniform(MILLISECOND, 2 * leaseNanos)
                : 0;
        long timeoutNanos = chooseBehavior(CallerBehavior.TIMEOUT)
                ? random.nextLogUniform(MILLISECOND, 2 * leaseNanos)
                : AcquireSpec.NO_TIMEOUT;
        maxHoldAtLeastNanos = Math.max(maxHoldAtLeastNanos, holdAtLeastNanos);
        return new AcquireSpec(
                requestedKeys,
                alwaysFair || chooseBehavior(CallerBehavior.FAIR),
                chooseBehavior(CallerBehavior.SHARED),
                chooseBehavior(CallerBehavior.BACKGROUND_RELEASE),
                holdAtLeastNanos,
                holdAtMostNanos,
                chooseBehavior(CallerBehavior.TRY_ONCE) ? 0 : timeoutNanos);
    }
}
