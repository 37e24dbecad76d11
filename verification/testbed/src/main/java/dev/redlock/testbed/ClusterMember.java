package dev.redlock.testbed;

/** A server of a consensus store, which keeps its data across restarts. */
public interface ClusterMember extends AutoCloseable {

    ServerProcess getProcess();

    /** False also if it does not answer. */
    boolean isLeader();

    /** Kills the member if it runs, starts it again with its data, and returns before it has rejoined. */
    void restart();

    /** Waits until it serves clients. */
    void awaitReady();

    @Override
    void close();
}
