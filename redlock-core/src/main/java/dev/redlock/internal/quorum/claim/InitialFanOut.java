package dev.redlock.internal.quorum.claim;

/** Which nodes an acquire round asks first. */
enum InitialFanOut {
    /** A minimal quorum if the client acquires often, and otherwise all nodes. */
    ADAPTIVE,
    MINIMAL_QUORUM,
    /** For a waiter that expects a refusal. One node is enough to queue on, until its first poll. */
    ONE_NODE
}
