package dev.redlock.simulation;

import static dev.redlock.simulation.EventScheduler.MILLISECOND;

import dev.redlock.internal.quorum.transport.LockRecord;
import dev.redlock.internal.quorum.transport.NodeRequest;
import dev.redlock.internal.quorum.transport.NodeResponse;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The oracle's account of the records that one address has confirmed, built from requests, responses and faults. It
 * reports to {@link LimitationTracker} when a known limitation voids a record, and in no other case.
 */
final class NodeRecordModel {

    /** A confirmed record. The deadlines are true times, and the epoch counts the changes of the node's data set. */
    private record Confirmed(
            SimClient holder, String key, LockRecord record, int epoch, long leaseDeadlineNanos, long deadlineNanos) {}

    private final SimNode node;
    private final EventScheduler scheduler;
    private final LimitationTracker limitations;
    private final List<Confirmed> records = new ArrayList<>();
    private final Set<ClientSettings> heardSettings = new HashSet<>();
    private int epoch;
    private long epochStartNanos;
    private long maxToken;
    private boolean admissionPending;

    /** The incarnation that votes because of a rollback and not of an admission, or empty. */
    private String restoredIncarnation = "";

    NodeRecordModel(SimNode node, EventScheduler scheduler, LimitationTracker limitations) {
        this.node = node;
        this.scheduler = scheduler;
        this.limitations = limitations;
    }

    void onDataSetReplaced() {
        epoch++;
        epochStartNanos = scheduler.getNanos();
        admissionPending = true;
        restoredIncarnation = node.isVoter() ? node.getDataSet().getStateField("incarnation") : "";
    }

    void onClockStep(long stepNanos) {
        limitations.onNodeClockStep(stepNanos);
    }

    ClientModel.HeartbeatResult onHeartbeat(SimClient client, NodeResponse.HeartbeatAck ack) {
        DataSet dataSet = node.getDataSet();
        String registrationId = ack.session().registrationId();
        if (registrationId.isEmpty()) {
            dataSet.recordClose(client.settings);
            return new ClientModel.HeartbeatResult(node, epoch, List.of(), node.getClockErrorNanos());
        }
        List<DataSet.Arrival> arrivals = dataSet.recordHeartbeat(client.settings, registrationId, scheduler.getNanos());
        if (epoch > 0) {
            for (ClientSettings forgotten : heardSettings) {
                if (arrivals.stream().noneMatch(arrival -> arrival.settings.equals(forgotten))) {
                    limitations.onArrivalAfterDataLoss(client.settings, forgotten);
                }
            }
        }
        heardSettings.add(client.settings);
        return new ClientModel.HeartbeatResult(node, epoch, arrivals, node.getClockErrorNanos());
    }

    void onServed(SentBatch batch, NodeRequest request, NodeResponse response) {
        switch (request) {
            case NodeRequest.RecordWrite write
            when response instanceof NodeResponse.Recorded recorded -> {
                if (write instanceof NodeRequest.Acquire acquire && recorded.tokensAccepted()) {
                    maxToken = Math.max(maxToken, acquire.lastToken());
                }
                if (recorded.voter() && isRolledBack()) {
                    onGrantFromRestoredState(batch.client(), write.keys());
                }
                addRecords(batch, write);
            }
            case NodeRequest.Release release -> removeRecords(release.owner());
            case NodeRequest.CopyReservation copy
            when response instanceof NodeResponse.Completed -> {
                SimClient holder = limitations.findOwner(copy.record().owner());
                long deadlineNanos = scheduler.getNanos() + copy.record().spanMillis() * MILLISECOND;
                records.add(new Confirmed(holder, copy.key(), copy.record(), epoch, 0, deadlineNanos));
            }
            case NodeRequest.Admit admit
            when response.voter() -> {
                if (admissionPending && !isRolledBack()) {
                    onAdmitted(batch.client(), admit.tokenFloor());
                }
                maxToken = Math.max(maxToken, admit.tokenFloor());
            }
            default -> {}
        }
    }

    private void addRecords(SentBatch batch, NodeRequest.RecordWrite write) {
        LockRecord record = write.record();
        limitations.registerOwner(record.owner(), batch.client());
        long nowNanos = scheduler.getNanos();
        // A holder may still count an earlier confirmation from another epoch, so only those of this one are replaced.
        records.removeIf(earlier -> earlier.deadlineNanos < nowNanos
                || (earlier.epoch == epoch && earlier.record.owner().equals(record.owner())));
        long leaseDeadlineNanos = batch.sentAtNanos() + batch.client().settings.leaseNanos();
        long deadlineNanos = nowNanos + record.spanMillis() * MILLISECOND;
        for (String key : write.keys()) {
            records.add(new Confirmed(batch.client(), key, record, epoch, leaseDeadlineNanos, deadlineNanos));
        }
    }

    private void removeRecords(String owner) {
        records.removeIf(confirmed -> confirmed.record.owner().equals(owner));
    }

    private boolean isRolledBack() {
        return !restoredIncarnation.isEmpty()
                && restoredIncarnation.equals(node.getDataSet().getStateField("incarnation"));
    }

    /** The restored state lacks what the address confirmed in between. A client that saw that period can tell. */
    private void onGrantFromRestoredState(SimClient client, List<String> keys) {
        limitations.addLostTokens(KnownLimitation.STATE_ROLLBACK, getStoredMaxToken(), maxToken);
        for (Confirmed lost : records) {
            if (lost.epoch == epoch || !keys.contains(lost.key)) {
                continue;
            }
            if (!client.model.hasObservedEpoch(node, lost.epoch)) {
                voidLease(KnownLimitation.STATE_ROLLBACK, lost, client);
            } else if (isLongerAndUnknown(lost.holder.settings, client)) {
                voidLease(KnownLimitation.UNKNOWN_SETTINGS, lost, client);
            }
            limitations.voidReservation(KnownLimitation.STATE_ROLLBACK, lost.holder, lost.key, lost.deadlineNanos);
        }
    }

    private void onAdmitted(SimClient admitter, long tokenFloor) {
        admissionPending = false;
        for (Confirmed lost : records) {
            if (lost.epoch == epoch) {
                continue;
            }
            if (isLongerAndUnknown(lost.holder.settings, admitter)) {
                voidLease(KnownLimitation.UNKNOWN_SETTINGS, lost, null);
            }
            if (lost.record.isReservation() && !hasReservation(node, lost) && !isReachable(lost, admitter)) {
                limitations.voidReservation(
                        KnownLimitation.RESERVATION_UNREACHABLE, lost.holder, lost.key, lost.deadlineNanos);
            }
        }
        if (admitter.model.hasCountedDegradedAdmissionSince(epochStartNanos)) {
            boolean unknownLease =
                    limitations.getAllSettings().stream().anyMatch(settings -> isLongerAndUnknown(settings, admitter));
            limitations.addLostTokens(
                    unknownLease ? KnownLimitation.UNKNOWN_SETTINGS : KnownLimitation.MOST_CLOCKS_WRONG,
                    Math.max(tokenFloor, getStoredMaxToken()),
                    maxToken);
        }
    }

    private long getStoredMaxToken() {
        String top = node.getDataSet().getStateField("top");
        return top.isEmpty() ? 0 : Long.parseLong(top);
    }

    private static boolean isLongerAndUnknown(ClientSettings settings, SimClient client) {
        return settings.leaseNanos() > client.settings.leaseNanos() && !client.model.hasReachedNodeThatKnows(settings);
    }

    private void voidLease(KnownLimitation limitation, Confirmed lost, @Nullable SimClient contender) {
        if (lost.leaseDeadlineNanos > scheduler.getNanos()) {
            limitations.voidLease(limitation, lost.holder, contender, lost.key, lost.leaseDeadlineNanos);
        }
    }

    /** The admitter waits at least one lease, so it has reached a node that was healthy for the second half of it. */
    private boolean isReachable(Confirmed reservation, SimClient admitter) {
        long sinceNanos = Math.max(epochStartNanos, admitter.startedAtNanos) + admitter.settings.leaseNanos() / 2;
        return admitter.transports.stream()
                .anyMatch(transport -> transport.isHealthySince(sinceNanos)
                        && transport.node.model.epochStartNanos <= sinceNanos
                        && hasReservation(transport.node, reservation));
    }

    /** Reads the lock table, whose lines start with the mode, the owner and the sequence number. */
    private static boolean hasReservation(SimNode node, Confirmed reservation) {
        return node.getLockTableEntry(reservation.key)
                .lines()
                .map(line -> line.split(" ", 4))
                .anyMatch(fields -> fields[1].equals(reservation.record.owner())
                        && Long.parseLong(fields[2]) >= reservation.record.sequence());
    }
}
