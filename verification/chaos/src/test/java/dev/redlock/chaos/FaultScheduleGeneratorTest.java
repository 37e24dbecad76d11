package dev.redlock.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.chaos.FaultScheduleGenerator.FaultRound;
import dev.redlock.chaos.FaultScheduleGenerator.ScheduledFault;
import dev.redlock.chaos.systems.Fault;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FaultScheduleGeneratorTest {
    private static final int MAX_FAULTY_SERVER_COUNT = 4;
    private static final List<Fault> FAULTS = IntStream.range(0, 18)
            .mapToObj(i -> new Fault("fault " + i, i % 6, i % 6 % 5 == 0 ? 1 : 0, _ -> Fault.NO_RECOVERY))
            .toList();

    @Test
    void aSeedGivesTheSameRounds() {
        assertThat(generateRounds(7)).isEqualTo(generateRounds(7)).isNotEqualTo(generateRounds(8));
    }

    @Test
    void noTargetHasTwoFaultsAndOnlyASingleFaultExceedsTheServerLimit() {
        assertThat(generateRounds(7)).allSatisfy(round -> {
            assertThat(round.faults()).flatMap(ScheduledFault::clientIndexes).doesNotHaveDuplicates();
            int largestFault = round.faults().stream()
                    .mapToInt(scheduled -> scheduled.fault().serverCount())
                    .max()
                    .orElseThrow();
            assertThat(round.faults())
                    .flatMap(ScheduledFault::serverIndexes)
                    .doesNotHaveDuplicates()
                    .hasSizeLessThanOrEqualTo(Math.max(MAX_FAULTY_SERVER_COUNT, largestFault));
        });
    }

    @Test
    void everyFaultOccursBeforeAnyRepeats() {
        assertThat(generateRounds(7).stream()
                        .flatMap(round -> round.faults().stream())
                        .limit(FAULTS.size()))
                .map(ScheduledFault::fault)
                .containsExactlyInAnyOrderElementsOf(FAULTS);
    }

    private static List<FaultRound> generateRounds(long seed) {
        return Stream.generate(new FaultScheduleGenerator(FAULTS, 5, MAX_FAULTY_SERVER_COUNT, 3, seed)::generateRound)
                .limit(300)
                .toList();
    }
}
