package dev.redlock.internal.quorum.claim;

/** A request that was sent to some of the nodes only. */
interface HedgedRequest {

    /** Sends it to the other nodes, if that is still useful. */
    void sendToRemainingNodes();
}
