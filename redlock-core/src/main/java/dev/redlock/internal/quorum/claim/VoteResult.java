package dev.redlock.internal.quorum.claim;

import dev.redlock.spi.Refusal;

/** How an acquire round ended. */
sealed interface VoteResult {

    /** A quorum has recorded the holder and accepted its tokens. */
    record Granted() implements VoteResult {}

    /** A quorum has recorded the holder, but its tokens were too low for some of them. */
    record TokenRejected() implements VoteResult {}

    record Busy(Refusal refusal) implements VoteResult {}

    /** Refused, but possibly only by conflicting claims that have no quorum either. */
    record Split(Refusal refusal) implements VoteResult {}

    record Unavailable(String detail) implements VoteResult {}
}
