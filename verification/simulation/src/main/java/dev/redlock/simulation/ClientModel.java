package dev.redlock.simulation;

import dev.redlock.internal.quorum.transport.NodeRequest;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The oracle's account of the information that has reached one client. It never reads what the client concluded. */
final class ClientModel {

    /** The true state of a node when it served a heartbeat. */
    record HeartbeatResult(SimNode node, int dataSetEpoch, List<DataSet.Arrival> arrivals, long clockErrorNanos) {}

    /** The time that a new client's first connection takes at most, without faults. */
    private static final long CONNECT_NANOS = 20 * EventScheduler.MILLISECOND;

    private final SimClient client;
    private final EventScheduler scheduler;
    private final LimitationTracker limitations;
    private final Map<SimNode, HeartbeatResult> lastHeartbeats = new HashMap<>();
    private final Map<SimNode, Set<Integer>> observedEpochs = new HashMap<>();
    private final Set<Long> proposedTokens = new HashSet<>();
    private long degradedAdmissionCount;
    private long lastDegradedAdmissionNanos = -1;
    private long stoppedAtNanos = -1;
    private boolean connectedWhileStopping = true;

    ClientModel(SimClient client, EventScheduler scheduler, LimitationTracker limitations) {
        this.client = client;
        this.scheduler = scheduler;
        this.limitations = limitations;
    }

    void onHeartbeatResult(HeartbeatResult result) {
        // A pause between two tasks can leave the response unprocessed.
        client.loop.execute(() -> {
            lastHeartbeats.put(result.node, result);
            observedEpochs.computeIfAbsent(result.node, _ -> new HashSet<>()).add(result.dataSetEpoch);
        });
    }

    void onSending(List<NodeRequest> requests) {
        for (NodeRequest request : requests) {
            if (request instanceof NodeRequest.Acquire acquire && proposedTokens.add(acquire.firstToken())) {
                checkClocks();
            } else if (request instanceof NodeRequest.Admit) {
                long count = client.getStatus().degradedAdmissions();
                if (count > degradedAdmissionCount) {
                    degradedAdmissionCount = count;
                    lastDegradedAdmissionNanos = scheduler.getNanos();
                }
            }
        }
    }

    /** The client can compare its own clock with those of the nodes that it is connected to, as they last reported. */
    private void checkClocks() {
        int clockCount = 1;
        int wrongCount = isWrong(client.getClockErrorNanos()) ? 1 : 0;
        for (SimTransport transport : client.transports) {
            HeartbeatResult heartbeat = lastHeartbeats.get(transport.node);
            if (heartbeat != null && transport.isConnected()) {
                clockCount++;
                wrongCount += isWrong(heartbeat.clockErrorNanos) ? 1 : 0;
            }
        }
        if (2 * wrongCount >= clockCount) {
            limitations.onMostClocksWrong();
        }
    }

    private boolean isWrong(long clockErrorNanos) {
        return Math.abs(clockErrorNanos) > limitations.getMinLeaseNanos() / 8;
    }

    /** Returns false for a token from a hand-off, which no node has seen. */
    boolean hasProposed(long token) {
        return proposedTokens.contains(token);
    }

    /** Returns whether the client has counted, and so logged, a degraded admission since that time. */
    boolean hasCountedDegradedAdmissionSince(long sinceNanos) {
        return lastDegradedAdmissionNanos >= sinceNanos;
    }

    /** Returns whether a heartbeat has shown the client the node in that period between two changes of its data set. */
    boolean hasObservedEpoch(SimNode node, int dataSetEpoch) {
        return observedEpochs.getOrDefault(node, Set.of()).contains(dataSetEpoch);
    }

    /** Returns whether a node that the client has reached had heard from the other clients, and still has that data. */
    boolean hasReachedNodeThatKnows(ClientSettings other) {
        return hasReachedArrival(other, false);
    }

    /** Like {@link #hasReachedNodeThatKnows}, but for that node, the other clients must be the older ones. */
    boolean hasReachedNodeThatKnowsAsOlder(ClientSettings other) {
        return hasReachedArrival(other, true);
    }

    private boolean hasReachedArrival(ClientSettings other, boolean olderOnly) {
        for (HeartbeatResult heartbeat : lastHeartbeats.values()) {
            for (DataSet.Arrival arrival : heartbeat.arrivals) {
                if (olderOnly && arrival.settings.equals(client.settings)) {
                    break;
                }
                if (arrival.settings.equals(other)
                        && heartbeat.node.getDataSet().hasArrival(arrival)
                        && !(olderOnly && limitations.hasReturnedUnnoticed(arrival, client.settings))) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Called when the client crashes, and when its close begins and ends. */
    void onStopping() {
        stoppedAtNanos = stoppedAtNanos < 0 ? scheduler.getNanos() : stoppedAtNanos;
        for (SimTransport transport : client.transports) {
            connectedWhileStopping &= transport.isHealthySince(
                    Math.max(stoppedAtNanos - EventScheduler.SECOND, client.startedAtNanos + CONNECT_NANOS));
        }
    }

    /** Returns whether the client had a second, with all nodes in reach, to withdraw the acquire's reservation. */
    boolean couldWithdrawReservation(SimAcquire failed) {
        return switch (client.getState()) {
            case STARTING, READY -> true;
            case CRASHED ->
                connectedWhileStopping
                        && !failed.isWaiting()
                        && failed.completedAtNanos < stoppedAtNanos - 100 * EventScheduler.MILLISECOND;
            case REJECTED, CLOSING, CLOSED -> connectedWhileStopping;
        };
    }
}
