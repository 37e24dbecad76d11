package dev.redlock.store.common;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.spi.support.TokenRule;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TokenRangeTest {
    private static final long CLOCK_MICROS = 1_800_000_000_000_000L;

    @Test
    void blocksNeverOverlapAndStaySmallThroughAnyNumberOfElections() {
        Random random = new Random(8);
        TokenRange range = TokenRange.NONE;
        long position = 1;
        long lastToken = 0;
        for (int grant = 0; grant < 200_000; grant++) {
            if (range.findFirstToken(position, CLOCK_MICROS).isEmpty()) {
                // The grant's own position stays behind the range's, as a ZooKeeper bucket's does.
                range = new TokenRange(
                        TokenRule.computeFirstToken(range.getLastToken(), CLOCK_MICROS), position + 1, 0);
            }
            long token = range.findFirstToken(position, CLOCK_MICROS).orElseThrow();
            assertThat(token)
                    .isGreaterThan(lastToken)
                    .isBetween(CLOCK_MICROS, (1L << 53) - TokenRange.TOKENS_PER_POSITION);
            lastToken = token + TokenRange.TOKENS_PER_POSITION - 1;
            long release = Math.max(position, range.position()) + 1;
            position = switch (random.nextInt(3)) {
                case 0 -> release;
                case 1 -> release + random.nextInt(8200);
                default -> ((release >> 32) + 1) << 32;
            };
        }
    }

    @Test
    void aRangeBelowTheFloorMovesUpToTheClock() {
        TokenRange restored = new TokenRange(CLOCK_MICROS - 1_000_000_000, 10, 0);
        assertThat(restored.findFirstToken(11, CLOCK_MICROS)).isEmpty();
        assertThat(TokenRule.computeFirstToken(restored.getLastToken(), CLOCK_MICROS))
                .isEqualTo(CLOCK_MICROS);
    }
}
