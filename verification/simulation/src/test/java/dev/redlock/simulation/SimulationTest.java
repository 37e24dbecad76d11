package dev.redlock.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SimulationTest {

    private static final int SEED_COUNT = 800;

    @Test
    void noSeedViolatesAnInvariant() {
        RunStatistics total = new RunStatistics();
        LongStream.range(0, SEED_COUNT)
                .parallel()
                .mapToObj(Simulation::checkSeed)
                .forEachOrdered(total::addRun);
        System.out.print(total);

        // A simulation that has stopped granting, injecting faults or checking would pass too.
        assertThat(total.faultRunLeaseCount).isGreaterThan(10L * SEED_COUNT);
        assertThat(total.lostLeaseCount).isGreaterThan(SEED_COUNT / 10);
        assertCoverage(total, "fault ", FaultInjector.Fault.values());
        assertCoverage(total, "list change with faults ", NodeListChange.values());
        assertCoverage(total, "list change without faults ", NodeListChange.values());
        assertCoverage(total, "run with a dead holder ", DeadHolderScenario.NextCaller.values());
        assertThat(total.coverage)
                .containsKeys("lease shared", "lease fair", "lease on several keys", "lease by hand-off")
                .containsKeys("lease holdAtLeast", "lease holdAtMost", "acquire cancelled", "acquire nested")
                .containsKeys("job granted", "job failed", "start-up rejected", "run with a rolling restart")
                .containsKeys("run on 1 nodes", "run on 7 nodes");
        assertThat(total.exemptRunCount).isLessThan(SEED_COUNT / 20);
    }

    private static void assertCoverage(RunStatistics total, String prefix, Enum<?>[] expected) {
        assertThat(total.coverage.keySet())
                .filteredOn(name -> name.startsWith(prefix))
                .hasSameSizeAs(expected);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 4, 9, 11, 13, 20, 33})
    void aSeedReplaysExactly(long seed) {
        List<String> first = new ArrayList<>();
        List<String> second = new ArrayList<>();
        RunStatistics traced = Simulation.runSeed(seed, first::add);
        Simulation.runSeed(seed + 1, null);
        Simulation.runSeed(seed, second::add);

        assertThat(second).hasSizeGreaterThan(50).isEqualTo(first);
        assertThat(Simulation.runSeed(seed, null)).hasToString(traced.toString());
    }

    @Test
    void aFailureReportHasTheSeedAndTheTrace() {
        Violation failure = catchThrowableOfType(Violation.class, () -> deleteLockByHand(_ -> {}));

        assertThat(Simulation.createReport(42, failure, SimulationTest::deleteLockByHand))
                .startsWith("Seed 42 failed, exclusion: B#1")
                .containsSubsequence("A#1 HOLDS [a]", "B-n0 acquire [a]", "B#1 HOLDS [a]", "VIOLATION of exclusion")
                .endsWith("scripts/soak replay 42");
    }

    /** Edits the state without telling the oracle. */
    private static void deleteLockByHand(Consumer<String> traceSink) {
        ScenarioFixture fixture = new ScenarioFixture(new EventScheduler(traceSink));
        fixture.acquireLock(fixture.startClient(1000));
        for (SimNode node : fixture.getListedNodes()) {
            node.getKeyspace().runCommand("HDEL", SimNode.STATE_KEY, "k:" + SimNode.PREFIX + ScenarioFixture.KEY);
        }
        fixture.acquireLock(fixture.startClient(1000));
    }
}
