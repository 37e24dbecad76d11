package dev.redlock.internal.redis.failover;

import dev.redlock.internal.redis.connection.NodeAddress;
import java.util.List;

/** One line of CLUSTER NODES: id, ip:port@bus[,hostname], flags, its primary, ping, pong, epoch, link, and slots. */
record ClusterMember(List<String> fields) {
    private static final int FIRST_SLOT_FIELD = 8;

    static ClusterMember parse(String line) {
        return new ClusterMember(List.of(line.split(" ")));
    }

    String getId() {
        return fields.get(0);
    }

    boolean hasFlag(String flag) {
        return List.of(fields.get(2).split(",")).contains(flag);
    }

    String getPrimaryId() {
        return fields.get(3);
    }

    long getEpoch() {
        return Long.parseLong(fields.get(6));
    }

    /** A forced failover does not wait until the primary is flagged, so an unanswered ping counts too. */
    boolean isReplacedPrimary() {
        boolean unresponsive =
                hasFlag("fail") || hasFlag("fail?") || !fields.get(4).equals("0");
        return hasFlag("master") && fields.size() == FIRST_SLOT_FIELD && unresponsive;
    }

    boolean ownsSlot(int slot) {
        return fields.stream()
                .skip(FIRST_SLOT_FIELD)
                .filter(range -> !range.startsWith("["))
                .map(range -> range.split("-"))
                .anyMatch(ends -> Integer.parseInt(ends[0]) <= slot && slot <= Integer.parseInt(ends[ends.length - 1]));
    }

    /** It is reached with the scheme and credentials of the discovery node that reported it. */
    NodeAddress getAddress(NodeAddress discoveryNode) {
        String[] parts = fields.get(1).split("[@,]", -1);
        int colon = parts[0].lastIndexOf(':');
        // A certificate names the announced host name. A node that has met no other does not know its own address.
        String host = parts.length > 2 && !parts[2].isEmpty() ? parts[2] : parts[0].substring(0, colon);
        return new NodeAddress(
                host.isEmpty() ? discoveryNode.host() : host,
                Integer.parseInt(parts[0].substring(colon + 1)),
                0,
                discoveryNode.tls(),
                discoveryNode.username(),
                discoveryNode.password());
    }
}
