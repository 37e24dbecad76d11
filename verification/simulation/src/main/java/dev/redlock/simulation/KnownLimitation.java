package dev.redlock.simulation;

/** The documented conditions under which a guarantee does not hold. Only the first two can exempt exclusion. */
enum KnownLimitation {
    /** Assumption 2: an address led back to an intact voting state, whose server's identity had not changed. */
    STATE_ROLLBACK,
    /** Assumption 3: no node that a client reached still knew of a client with other nodes or a longer lease. */
    UNKNOWN_SETTINGS,
    /** A degraded admission set the floor below a lost token, and half of a client's clocks were wrong. */
    MOST_CLOCKS_WRONG,
    /** The nodes' clocks stepped forward by more than the rest of a reservation. */
    NODE_CLOCK_STEP,
    /** A node lost a reservation, and no node that the admitting client reached had it. */
    RESERVATION_UNREACHABLE,
    /** A client terminated before it could withdraw the reservation of a failed acquire from every node. */
    RESERVATION_NOT_WITHDRAWN,
    /** Crashed clients had other addresses for the nodes, and did not register the present run ids of a majority. */
    UNMATCHED_ADDRESSES
}
