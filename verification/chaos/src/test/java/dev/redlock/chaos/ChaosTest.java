package dev.redlock.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.chaos.history.CheckResult;
import dev.redlock.chaos.history.LockVariant;
import dev.redlock.chaos.history.Violation;
import dev.redlock.chaos.history.Violation.Rule;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ChaosTest {
    private static final long SEED = 1;

    @Test
    void redlockViolatesNoRule() throws Exception {
        CheckResult result = ChaosRunner.run(createConfig("redlock", Duration.ofSeconds(10), false));

        assertThat(result.violations()).as(result.formatSummary()).isEmpty();
        assertThat(result.countLeases()).containsOnlyKeys(LockVariant.values());
        assertThat(result.countFaults()).isNotEmpty();
    }

    @Test
    void theTextbookGrantsOneLockTwice() throws Exception {
        CheckResult result = ChaosRunner.run(createConfig("textbook", Duration.ofSeconds(90), true));

        assertThat(result.violations()).extracting(Violation::rule).contains(Rule.OVERLAP);
    }

    /** The recovery limit allows for a machine that is busy with other tests. */
    static RunConfig createConfig(String system, Duration duration, boolean stopAtOverlap) {
        return new RunConfig(
                system,
                SEED,
                duration,
                3,
                Duration.ofSeconds(1),
                Duration.ofMillis(50),
                Duration.ofSeconds(15),
                stopAtOverlap,
                Path.of("target", "chaos", system));
    }
}
