package dev.redlock.simulation;

import dev.redlock.internal.redis.script.DataSetIdentity;
import dev.redlock.internal.redis.script.Script;
import dev.redlock.internal.redis.script.ScriptRunner;
import dev.redlock.spi.support.ReservedKey;
import java.util.ArrayList;
import java.util.List;

/** One address, the Redis server behind it, and their faults. All servers behind an address share one clock. */
final class SimNode {

    static final String PREFIX = "lock:";
    static final String STATE_KEY = PREFIX + ReservedKey.NAME;

    /** A server process in one replication role, with the database that clients select. */
    record Server(String runId, String replicationId, DataSet dataSet) {}

    final String name;
    final NodeRecordModel model;
    final List<SimConnection> connections = new ArrayList<>();

    private final EventScheduler scheduler;
    private Server server;
    private long clockErrorNanos;
    private int idCount;
    private boolean up = true;

    SimNode(String name, EventScheduler scheduler, LimitationTracker limitations) {
        this.name = name;
        this.scheduler = scheduler;
        this.model = new NodeRecordModel(this, scheduler, limitations);
        this.server = createServer(createEmptyDataSet());
    }

    private Server createServer(DataSet dataSet) {
        return new Server(createId("run"), createId("term"), dataSet);
    }

    private String createId(String kind) {
        return name + "-" + kind + idCount++;
    }

    DataSet createEmptyDataSet() {
        return new DataSet(new Keyspace(() -> (scheduler.getWallNanos() + clockErrorNanos) / 1000, this::publish));
    }

    private void publish(String channel, String message) {
        connections.forEach(connection -> connection.onPublished(channel, message));
    }

    /** Writes the state of a voter that has never granted a lock, so that a run need not wait for the first admission. */
    void initializeAsVoter() {
        getKeyspace()
                .runCommand(
                        "HSET",
                        STATE_KEY,
                        "format",
                        "1",
                        "run_id",
                        server.runId,
                        "incarnation",
                        "initial-" + name,
                        "voter",
                        "1");
    }

    Server getServer() {
        return server;
    }

    DataSet getDataSet() {
        return server.dataSet;
    }

    Keyspace getKeyspace() {
        return server.dataSet.keyspace;
    }

    DataSetIdentity getIdentity() {
        return new DataSetIdentity(server.runId, server.replicationId, 0);
    }

    ScriptRunner.Result runScript(Script script, List<byte[]> keys, List<byte[]> arguments) {
        return new ScriptRunner.Result(
                LuaEngine.runScript(getKeyspace(), script, keys, arguments), server.replicationId);
    }

    boolean isUp() {
        return up;
    }

    /** Returns whether the state says so, and was written by this server in its current role. */
    boolean isVoter() {
        DataSet dataSet = server.dataSet;
        return dataSet.getStateField("voter").equals("1")
                && dataSet.getStateField("run_id").equals(server.runId)
                && List.of("", server.replicationId + "/0").contains(dataSet.getStateField("data_set"));
    }

    /** With {@code powerLoss}, no connection is reset, so clients notice the failure only by a timeout. */
    void kill(boolean powerLoss) {
        traceFault(powerLoss ? "loses power" : "is killed");
        up = false;
        List.copyOf(connections).forEach(connection -> connection.closeAtServer(!powerLoss));
    }

    void restartEmpty() {
        restart("restarts empty", createEmptyDataSet());
    }

    void restartFrom(DataSet snapshot) {
        restart("restarts from a snapshot", snapshot);
    }

    void restartWithData() {
        restart("restarts with its data", server.dataSet);
    }

    private void restart(String description, DataSet dataSet) {
        if (up) {
            kill(false);
        }
        up = true;
        replaceServer(description, createServer(dataSet));
    }

    void flushAll() {
        replaceDataSet("runs FLUSHALL", createEmptyDataSet());
    }

    void evictState() {
        server.dataSet.deleteState();
        replaceServer("evicts its state", server);
    }

    /** Runs SWAPDB, and returns the database that clients used before. */
    DataSet swapDatabase(DataSet other) {
        DataSet previous = server.dataSet;
        replaceDataSet("runs SWAPDB", other);
        return previous;
    }

    private void replaceDataSet(String description, DataSet dataSet) {
        replaceServer(description, new Server(server.runId, server.replicationId, dataSet));
    }

    /** A proxy keeps the connections open, and switches to a promoted replica that has only the snapshot. */
    void failOver(DataSet snapshot) {
        replaceServer("fails over to a replica", createServer(snapshot));
    }

    /** A former primary has been a replica, up to the snapshot, and is promoted again. It keeps its run id. */
    void failBack(Server formerPrimary, DataSet snapshot) {
        replaceServer("fails back", new Server(formerPrimary.runId, createId("term"), snapshot));
    }

    /** A proxy switches back to a former primary that was never demoted, and so has kept its identity and state. */
    void switchBack(Server formerPrimary) {
        replaceServer("switches back to a primary that was not demoted", formerPrimary);
    }

    private void replaceServer(String description, Server next) {
        traceFault(description);
        server = next;
        model.onDataSetReplaced();
    }

    void evictLockKey(String key) {
        traceFault("evicts the lock key " + key);
        getKeyspace().runCommand("DEL", PREFIX + key);
    }

    long getClockErrorNanos() {
        return clockErrorNanos;
    }

    void stepClock(long stepNanos) {
        traceFault("steps its clock by " + EventScheduler.formatMillis(stepNanos));
        getKeyspace().expireKeys();
        clockErrorNanos += stepNanos;
        model.onClockStep(stepNanos);
    }

    /** Returns the key's entry in the lock table, or an empty string. */
    String getLockTableEntry(String key) {
        return server.dataSet.getStateField("k:" + PREFIX + key);
    }

    private void traceFault(String description) {
        scheduler.trace(() -> "! " + name + " " + description);
    }

    @Override
    public String toString() {
        return name;
    }
}
