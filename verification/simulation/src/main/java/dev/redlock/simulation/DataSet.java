package dev.redlock.simulation;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A database, and the oracle's account of which clients it has heard from, which is copied and lost with it. */
final class DataSet {

    /** The heartbeats with the same settings, from the first until the node treats such clients as new. */
    static final class Arrival {
        final ClientSettings settings;
        final String registrationId;
        long lastHeartbeatNanos;

        /** Whether the last heartbeat was that of a closing client. */
        boolean closed;

        Arrival(ClientSettings settings, String registrationId) {
            this.settings = settings;
            this.registrationId = registrationId;
        }
    }

    final Keyspace keyspace;

    /** In the order of arrival. Only a data loss removes an entry, whatever the protocol deletes. */
    private final Map<ClientSettings, Arrival> arrivals = new LinkedHashMap<>();

    DataSet(Keyspace keyspace) {
        this.keyspace = keyspace;
    }

    DataSet createSnapshot() {
        DataSet snapshot = new DataSet(keyspace.createSnapshot());
        snapshot.arrivals.putAll(arrivals);
        return snapshot;
    }

    void deleteState() {
        keyspace.runCommand("DEL", SimNode.STATE_KEY);
        arrivals.clear();
    }

    String getStateField(String name) {
        return keyspace.getField(SimNode.STATE_KEY, name);
    }

    /** Returns all arrivals in their order, with that of the heartbeat. */
    List<Arrival> recordHeartbeat(ClientSettings settings, String registrationId, long nowNanos) {
        Arrival arrival = arrivals.get(settings);
        if (arrival == null || !arrival.registrationId.equals(registrationId)) {
            arrival = new Arrival(settings, registrationId);
            arrivals.remove(settings);
            arrivals.put(settings, arrival);
        }
        arrival.lastHeartbeatNanos = nowNanos;
        arrival.closed = false;
        return new ArrayList<>(arrivals.values());
    }

    void recordClose(ClientSettings settings) {
        Arrival arrival = arrivals.get(settings);
        if (arrival != null) {
            arrival.closed = true;
        }
    }

    boolean hasArrival(Arrival arrival) {
        return arrivals.containsValue(arrival);
    }
}
