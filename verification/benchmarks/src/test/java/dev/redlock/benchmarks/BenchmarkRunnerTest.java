package dev.redlock.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.benchmarks.drivers.BaselineDrivers;
import dev.redlock.benchmarks.drivers.LockDriver;
import dev.redlock.benchmarks.drivers.LockImplementation;
import dev.redlock.benchmarks.drivers.RedlockDrivers;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class BenchmarkRunnerTest {
    private static final Workload CONTENDED =
            new Workload("contended", 2, 2, KeyDistribution.ONE, Duration.ofMillis(5), false);

    private final BenchmarkRunner runner =
            new BenchmarkRunner(2, Duration.ofMillis(150), Duration.ZERO, Duration.ZERO, false);

    @Test
    void measuresRealLocksInInterleavedIterations() throws Exception {
        BenchmarkCase subject = new BenchmarkCase(RedlockDrivers.LOCK, 3, CONTENDED);

        BenchmarkResult benchmarkResult = runner.runComparisons(
                List.of(Comparison.compareThroughput(subject, Target.NONE, subject.with(BaselineDrivers.LOCK))));

        assertThat(benchmarkResult.comparisons())
                .singleElement()
                .matches(comparison -> comparison.reference().startsWith("textbook"));
        assertThat(benchmarkResult.cases()).hasSize(2).allSatisfy(result -> {
            assertThat(result.iterations()).hasSize(2);
            assertThat(result.sumIterations().cycleNanos().getMinValue()).isGreaterThan(4_900_000);
        });
    }

    @Test
    void overlappingKeySetsExcludeEachOther() throws Exception {
        Workload workload = new Workload("overlapping", 1, 4, KeyDistribution.PER_THREAD, Duration.ofMillis(5), true);
        BenchmarkCase overlapping = new BenchmarkCase(RedlockDrivers.OVERLAPPING_KEYS, 1, workload);
        Comparison withCommonKey = Comparison.measureShareDeviation(overlapping, Target.NONE);
        Comparison withoutCommonKey =
                Comparison.measureShareDeviation(overlapping.with(RedlockDrivers.LOCK), Target.NONE);

        assertThat(runner.runComparisons(List.of(withCommonKey)).cases()).hasSize(1);
        assertThatThrownBy(() -> runner.runComparisons(List.of(withoutCommonKey)))
                .hasMessageContaining("Two threads held key 0 at once");
    }

    @Test
    void failsWhenMutualExclusionIsViolated() {
        LockImplementation broken =
                new LockImplementation("broken", true, nodes -> new LockDriver((key, body) -> body.run(), () -> {}));
        Comparison comparison = Comparison.measureShareDeviation(new BenchmarkCase(broken, 1, CONTENDED), Target.NONE);

        assertThatThrownBy(() -> runner.runComparisons(List.of(comparison)))
                .hasMessageContaining("Two threads held key 0 at once");
    }
}
