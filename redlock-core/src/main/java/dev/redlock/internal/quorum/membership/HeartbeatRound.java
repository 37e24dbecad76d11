package dev.redlock.internal.quorum.membership;

/**
 * The result of one heartbeat to every node.
 *
 * @param startNanos a time before any of them was sent
 * @param respondedNodes the nodes that acknowledged it
 * @param voters those of them that were voters
 */
record HeartbeatRound(long startNanos, int respondedNodes, int voters) {}
