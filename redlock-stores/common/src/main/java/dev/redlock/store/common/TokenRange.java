package dev.redlock.store.common;

import java.util.OptionalLong;

/**
 * Maps positions (zxids or revisions) to tokens. A bare position leaves no tokens for hand-offs, exceeds 2^53 as
 * ZooKeeper elects leaders, and is far below the tokens of other stores. So one stored record assigns a block of tokens
 * to each of the positions that follow it. Both constants are part of the stored format.
 *
 * @param start the first token, or 0 if no record is stored
 * @param position where the record was last written
 * @param version what the store needs to replace exactly this record
 */
public record TokenRange(long start, long position, long version) {
    public static final TokenRange NONE = new TokenRange(0, 0, 0);

    static final int TOKENS_PER_POSITION = 64;
    static final int POSITION_COUNT = 8192;
    static final int TOKEN_COUNT = TOKENS_PER_POSITION * POSITION_COUNT;

    /**
     * Returns the first token of a grant that was observed at {@code grantPosition}, or nothing if the range has to be
     * replaced first. The key's next holder observes a later position, because this holder's entry is removed before.
     */
    OptionalLong findFirstToken(long grantPosition, long tokenFloor) {
        if (start == 0 || isExhaustedAt(grantPosition)) {
            return OptionalLong.empty();
        }
        long token = start + Math.max(0, grantPosition - position) * TOKENS_PER_POSITION;
        return token >= tokenFloor ? OptionalLong.of(token) : OptionalLong.empty();
    }

    boolean isExhaustedAt(long grantPosition) {
        return grantPosition - position >= POSITION_COUNT;
    }

    long getLastToken() {
        return start + TOKEN_COUNT - 1;
    }
}
