package dev.redlock.simulation;

import static dev.redlock.simulation.EventScheduler.SECOND;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Records where a run has reached a known limitation, and decides which violations that exempts. */
final class LimitationTracker {

    /** The shortest silence after which a client's node list may be retired, on a clock that is 1% fast. */
    private static final long MIN_RETIREMENT_SILENCE_NANOS = 5 * SECOND * 99 / 100;

    /** One holder's record on one key, towards one contender, or towards all if that is null. */
    private record VoidRecord(
            KnownLimitation limitation,
            SimClient holder,
            @Nullable SimClient contender,
            String key,
            long deadlineNanos) {}

    private record LostTokens(KnownLimitation limitation, long floor, long maxToken) {}

    private record ClockStep(long atNanos, long stepNanos) {}

    /** A node that had lost its data on {@code forgotten} has heard from {@code arrived}. */
    private record LostOrder(ClientSettings arrived, ClientSettings forgotten) {}

    private final EventScheduler scheduler;
    private final Set<ClientSettings> allSettings = new LinkedHashSet<>();
    private final Map<String, SimClient> clientsByOwner = new HashMap<>();
    private final List<VoidRecord> voidLeases = new ArrayList<>();
    private final List<VoidRecord> voidReservations = new ArrayList<>();
    private final List<LostTokens> lostTokens = new ArrayList<>();
    private final List<ClockStep> forwardSteps = new ArrayList<>();
    private final Set<LostOrder> lostOrders = new HashSet<>();
    private long minLeaseNanos = Long.MAX_VALUE;
    private long maxLeaseNanos;
    private boolean mostClocksWereWrong;

    LimitationTracker(EventScheduler scheduler) {
        this.scheduler = scheduler;
    }

    void addSettings(ClientSettings settings) {
        allSettings.add(settings);
        minLeaseNanos = Math.min(minLeaseNanos, settings.leaseNanos());
        maxLeaseNanos = Math.max(maxLeaseNanos, settings.leaseNanos());
    }

    Set<ClientSettings> getAllSettings() {
        return allSettings;
    }

    long getMinLeaseNanos() {
        return minLeaseNanos;
    }

    long getMaxLeaseNanos() {
        return maxLeaseNanos;
    }

    void registerOwner(String owner, SimClient client) {
        clientsByOwner.put(owner, client);
    }

    SimClient findOwner(String owner) {
        return Objects.requireNonNull(clientsByOwner.get(owner), owner);
    }

    void onMostClocksWrong() {
        if (!mostClocksWereWrong) {
            scheduler.trace(() -> "  at least half of a client's clocks are wrong");
        }
        mostClocksWereWrong = true;
    }

    boolean wereMostClocksWrong() {
        return mostClocksWereWrong;
    }

    void onNodeClockStep(long stepNanos) {
        if (stepNanos > 0) {
            forwardSteps.add(new ClockStep(scheduler.getNanos(), stepNanos));
        }
    }

    void onArrivalAfterDataLoss(ClientSettings arrived, ClientSettings forgotten) {
        lostOrders.add(new LostOrder(arrived, forgotten));
    }

    /**
     * Clients that were absent for long enough to be retired are the newer ones when they return. Returns whether they
     * have done so through a node that had lost its data on the others.
     */
    boolean hasReturnedUnnoticed(DataSet.Arrival arrival, ClientSettings others) {
        return lostOrders.contains(new LostOrder(arrival.settings, others))
                && (arrival.closed || scheduler.getNanos() - arrival.lastHeartbeatNanos > MIN_RETIREMENT_SILENCE_NANOS);
    }

    void voidLease(
            KnownLimitation limitation,
            SimClient holder,
            @Nullable SimClient contender,
            String key,
            long deadlineNanos) {
        scheduler.trace(() -> "  " + limitation + " voids a lease record of " + holder + " on " + key);
        voidLeases.add(new VoidRecord(limitation, holder, contender, key, deadlineNanos));
    }

    void voidReservation(KnownLimitation limitation, SimClient holder, String key, long deadlineNanos) {
        scheduler.trace(() -> "  " + limitation + " voids any reservation of " + holder + " on " + key);
        voidReservations.add(new VoidRecord(limitation, holder, null, key, deadlineNanos));
    }

    void addLostTokens(KnownLimitation limitation, long floor, long maxToken) {
        if (floor < maxToken) {
            lostTokens.add(new LostTokens(limitation, floor, maxToken));
        }
    }

    /** Returns the other node lists that the client does not know to be older than its own. */
    Set<ClientSettings> findUnknownSettings(SimClient client) {
        Set<ClientSettings> unknown = new HashSet<>(0);
        for (ClientSettings other : allSettings) {
            if (other.hasOtherNodesThan(client.settings) && !client.model.hasReachedNodeThatKnowsAsOlder(other)) {
                unknown.add(other);
            }
        }
        return unknown;
    }

    /** Returns the broken assumption that lets the two leases be valid now, if there is one. */
    @Nullable
    KnownLimitation findForExclusion(SimAcquire holder, SimAcquire granted, String key) {
        if (granted.unknownSettings.contains(holder.client.settings)
                && !holder.client.model.hasReachedNodeThatKnowsAsOlder(granted.client.settings)) {
            return KnownLimitation.UNKNOWN_SETTINGS;
        }
        KnownLimitation limitation = findVoidRecord(voidLeases, holder.client, granted.client, key);
        // The later grant may rest on the void record, if its response was delayed.
        return limitation != null ? limitation : findVoidRecord(voidLeases, granted.client, holder.client, key);
    }

    /** Returns why the earlier lease's reservation need not block the later grant, if there is a reason. */
    @Nullable
    KnownLimitation findForReservation(SimAcquire earlier, SimAcquire granted, String key, long remainingNanos) {
        KnownLimitation limitation = findForOrder(earlier, granted, key);
        if (limitation == null) {
            limitation = findVoidRecord(voidReservations, earlier.client, granted.client, key);
        }
        if (limitation != null) {
            return limitation;
        }
        for (ClockStep step : forwardSteps) {
            remainingNanos -= step.atNanos >= earlier.calledAtNanos ? step.stepNanos : 0;
        }
        return remainingNanos <= 0 ? KnownLimitation.NODE_CLOCK_STEP : null;
    }

    /** Returns why the later grant's token need not exceed the earlier one's, if there is a reason. */
    @Nullable
    KnownLimitation findForFencing(SimAcquire earlier, SimAcquire granted, String key) {
        KnownLimitation limitation = findForOrder(earlier, granted, key);
        if (limitation != null) {
            return limitation;
        }
        for (LostTokens lost : lostTokens) {
            if (earlier.token > lost.floor
                    && earlier.token <= lost.maxToken
                    && (lost.limitation != KnownLimitation.MOST_CLOCKS_WRONG || mostClocksWereWrong)) {
                return lost.limitation;
            }
        }
        return null;
    }

    /** Returns the broken assumption because of which the two grants' quorums need not intersect, if there is one. */
    private @Nullable KnownLimitation findForOrder(SimAcquire earlier, SimAcquire granted, String key) {
        if (granted.unknownSettings.contains(earlier.client.settings)
                && earlier.unknownSettings.contains(granted.client.settings)) {
            return KnownLimitation.UNKNOWN_SETTINGS;
        }
        return findForExclusion(earlier, granted, key);
    }

    private @Nullable KnownLimitation findVoidRecord(
            List<VoidRecord> records, SimClient holder, SimClient contender, String key) {
        for (VoidRecord record : records) {
            if (record.holder == holder
                    && (record.contender == null || record.contender == contender)
                    && record.key.equals(key)
                    && scheduler.getNanos() <= record.deadlineNanos) {
                return record.limitation;
            }
        }
        return null;
    }
}
