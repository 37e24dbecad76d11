package dev.redlock.simulation;

import java.util.List;

/**
 * The settings in which clients may differ.
 *
 * @param addressPrefix if not empty, the client knows the nodes under other addresses
 */
record ClientSettings(List<SimNode> nodes, String addressPrefix, long leaseNanos) {

    ClientSettings(List<SimNode> nodes, long leaseNanos) {
        this(nodes, "", leaseNanos);
    }

    ClientSettings withLease(long nanos) {
        return new ClientSettings(nodes, addressPrefix, nanos);
    }

    int getMajority() {
        return nodes.size() / 2 + 1;
    }

    /** Returns whether the lists differ in more than the addresses. */
    boolean hasOtherNodesThan(ClientSettings other) {
        return !nodes.equals(other.nodes);
    }

    @Override
    public String toString() {
        return nodes.stream().map(node -> addressPrefix + node.name).toList() + " with a lease of "
                + EventScheduler.formatMillis(leaseNanos);
    }
}
