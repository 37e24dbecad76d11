package dev.redlock.internal.quorum.claim;

import dev.redlock.internal.quorum.membership.Node;
import dev.redlock.internal.quorum.transport.NodeRequest;
import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.internal.quorum.transport.PendingRequest;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What one attempt may have written on one node. A node that never received the attempt needs no release. */
final class NodeAttemptState {
    private final Node node;

    /** Writes that were sent or may still be, and have not been refused. */
    private int possibleWriteCount;

    private @Nullable PendingRequest pending;
    private long pendingSequence;

    NodeAttemptState(Node node) {
        this.node = node;
    }

    Node getNode() {
        return node;
    }

    /** Replaces any unsent write, so that one batch never has two requests of an attempt. */
    void send(NodeRequest.RecordWrite write, Consumer<NodeResponse> onResponse) {
        cancelUnsentWrite();
        possibleWriteCount++;
        pendingSequence = write.record().sequence();
        pending = new PendingRequest(write, response -> {
            if (pendingSequence == write.record().sequence()) {
                pending = null;
            }
            if (response instanceof NodeResponse.Busy || response instanceof NodeResponse.Declined) {
                possibleWriteCount--;
            }
            onResponse.accept(response);
        });
        node.getChannel().send(pending);
    }

    boolean isAwaitingResponse() {
        return pending != null;
    }

    boolean hasUnsentWrite() {
        return pending != null && node.getChannel().isUnsent(pending);
    }

    /** This spares a slow or frozen node the work that the others have already decided. */
    void cancelUnsentWrite() {
        if (pending != null && node.getChannel().cancel(pending)) {
            pending = null;
            possibleWriteCount--;
        }
    }

    /** Returns whether the node needs a release, and counts that as sent. */
    boolean prepareRelease() {
        cancelUnsentWrite();
        boolean needed = possibleWriteCount > 0;
        possibleWriteCount = 0;
        return needed;
    }
}
