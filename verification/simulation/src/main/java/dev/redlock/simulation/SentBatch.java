package dev.redlock.simulation;

import dev.redlock.internal.quorum.transport.NodeRequest;
import java.util.List;

/** The requests that left a client together, at the true time {@code sentAtNanos}. */
record SentBatch(SimClient client, List<NodeRequest> requests, long sentAtNanos) {}
