package dev.redlock.internal.quorum.membership;

import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.spi.support.TokenRule;

/** Proposes fencing tokens above the highest that this client has seen on any node. */
public final class TokenAllocator implements HeartbeatScheduler.Listener {
    private final BoundedClock clock;
    private long maxToken;

    /** The tokens from {@code first} on that one grant allocates. */
    public record TokenBlock(long first, int count) {
        /** The block of a shared lock. */
        public static final TokenBlock NONE = new TokenBlock(0, 1);

        public long getLast() {
            return first + count - 1;
        }
    }

    TokenAllocator(BoundedClock clock) {
        this.clock = clock;
    }

    public void recordObservedToken(long token) {
        maxToken = Math.max(maxToken, token);
    }

    long getMaxToken() {
        return maxToken;
    }

    /**
     * Returns the next block, which may exceed {@link TokenRule#TOKEN_LIMIT}.
     *
     * @param offsetMicros is added to the first token
     * @param roundNanos the usual duration of a round, which is the minimum time between two grants
     */
    public TokenBlock proposeBlock(int requestedCount, long offsetMicros, long roundNanos) {
        long clockMicros = clock.readMicros();
        long token = TokenRule.computeFirstToken(maxToken, clockMicros);
        // A proposal from before any node has responded is sent nowhere, and may rest on a wrong clock.
        if (clock.isBounded() && token < TokenRule.TOKEN_LIMIT) {
            maxToken = token;
        }
        long first = token + offsetMicros;
        return new TokenBlock(first, TokenRule.computeBlockSize(first, requestedCount, clockMicros, roundNanos));
    }

    @Override
    public void onHeartbeatAck(Node node, NodeResponse.HeartbeatAck ack, long sentNanos) {
        recordObservedToken(ack.maxToken());
    }
}
