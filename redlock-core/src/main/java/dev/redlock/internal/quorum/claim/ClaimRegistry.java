package dev.redlock.internal.quorum.claim;

import dev.redlock.internal.quorum.membership.Membership;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Forwards the nodes' events to the claims that hold a lock or wait for one. */
final class ClaimRegistry implements Membership.Listener {

    /** A claim that holds its lock. */
    interface Holder {
        void requestRenewal();

        void updateDeadline();
    }

    private final Set<Holder> holders = new LinkedHashSet<>();
    private final Map<String, IntConsumer> waitersByQueueEntry = new LinkedHashMap<>();

    void addHolder(Holder holder) {
        holders.add(holder);
    }

    void removeHolder(Holder holder) {
        holders.remove(holder);
    }

    /** The callback gets the index of each node that notifies the queue entry. */
    void addWaiter(String queueEntry, IntConsumer onNotification) {
        waitersByQueueEntry.put(queueEntry, onNotification);
    }

    void removeWaiter(String queueEntry) {
        waitersByQueueEntry.remove(queueEntry);
    }

    @Override
    public void onRecordsInDoubt() {
        holders.forEach(Holder::requestRenewal);
    }

    /** A lease that the new rule does not back may conflict with one of the list that has just become known. */
    @Override
    public void onQuorumRuleChanged() {
        holders.forEach(Holder::updateDeadline);
    }

    /** A waiter may poll rarely, and have its queue entry only on a node that has just failed. */
    @Override
    public void onStateChanged() {
        onNotification(0, null);
    }

    @Override
    public void onNotification(int nodeIndex, @Nullable String queueEntry) {
        if (queueEntry == null) {
            waitersByQueueEntry.values().forEach(waiter -> waiter.accept(nodeIndex));
            return;
        }
        IntConsumer waiter = waitersByQueueEntry.get(queueEntry);
        if (waiter != null) {
            waiter.accept(nodeIndex);
        }
    }
}
