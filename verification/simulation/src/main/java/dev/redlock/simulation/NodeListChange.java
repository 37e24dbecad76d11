package dev.redlock.simulation;

import java.util.Collections;
import java.util.List;

/** A change of the clients' node list, as indexes of the cluster's nodes. */
@SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
enum NodeListChange {
    REPLACE_NODE(List.of(0, 1, 2), List.of(0, 1, 3)),
    REPLACE_NODE_OF_FIVE(List.of(0, 1, 2, 3, 4), List.of(5, 1, 2, 3, 4)),
    ONE_TO_THREE(List.of(0), List.of(0, 1, 2)),
    THREE_TO_FIVE(List.of(0, 1, 2), List.of(0, 1, 2, 3, 4)),
    FIVE_TO_THREE(List.of(0, 1, 2, 3, 4), List.of(0, 1, 2)),
    OTHER_ADDRESSES(List.of(0, 1, 2), List.of(0, 1, 2)),
    REPLACE_MAJORITY(List.of(0, 1, 2), List.of(0, 3, 4)),
    THREE_TO_ONE(List.of(0, 1, 2), List.of(0));

    private final List<Integer> oldIndexes;
    private final List<Integer> newIndexes;

    NodeListChange(List<Integer> oldIndexes, List<Integer> newIndexes) {
        this.oldIndexes = oldIndexes;
        this.newIndexes = newIndexes;
    }

    int getNodeCount() {
        return 1 + Math.max(Collections.max(oldIndexes), Collections.max(newIndexes));
    }

    /** Returns whether some quorum of the new list intersects every majority of the old one. */
    boolean hasSafeQuorum() {
        long removedCount =
                oldIndexes.stream().filter(index -> !newIndexes.contains(index)).count();
        return removedCount <= oldIndexes.size() / 2;
    }

    ClientSettings createOldSettings(SimCluster cluster, long leaseNanos) {
        return new ClientSettings(oldIndexes.stream().map(cluster.nodes::get).toList(), leaseNanos);
    }

    ClientSettings createNewSettings(SimCluster cluster, long leaseNanos) {
        return new ClientSettings(
                newIndexes.stream().map(cluster.nodes::get).toList(),
                this == OTHER_ADDRESSES ? "alias-" : "",
                leaseNanos);
    }
}
