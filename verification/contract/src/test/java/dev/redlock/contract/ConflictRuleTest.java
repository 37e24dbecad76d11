package dev.redlock.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.contract.ConflictCase.ClaimSpec;
import dev.redlock.spi.support.ConflictRule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ConflictRuleTest {
    private record TestClaim(String id, boolean shared, boolean queues, long enqueuedAt, boolean holding)
            implements ConflictRule.Candidate, ConflictRule.Entry {}

    private final Map<String, List<TestClaim>> entriesByKey = new HashMap<>();
    private int claimCount;

    @ParameterizedTest
    @MethodSource("dev.redlock.contract.ConflictCase#parseTable")
    void theRuleMatchesTheTable(ConflictCase conflictCase) {
        conflictCase.holders().forEach(holder -> assertThat(addClaim(holder)).isTrue());
        conflictCase.waiters().forEach(waiter -> assertThat(addClaim(waiter)).isFalse());
        assertThat(addClaim(conflictCase.candidate())).isEqualTo(conflictCase.granted());
    }

    @Test
    void onlyEarlierWaitersBlockAClaimThatQueuesAndAllBlockOneThatDoesNot() {
        List<TestClaim> waiters = List.of(
                createWaiter("z", 4),
                createWaiter("a", 5),
                createWaiter("m", 5),
                createWaiter("y", 5),
                createWaiter("b", 6));
        assertThat(ConflictRule.findBlockers(createWaiter("m", 5), waiters))
                .map(TestClaim::id)
                .containsExactly("z", "a");
        assertThat(ConflictRule.findBlockers(new TestClaim("try", false, false, 0, false), waiters))
                .isEqualTo(waiters);
    }

    @Test
    void aHolderBlocksAnEarlierClaim() {
        TestClaim holder = new TestClaim("holder", false, true, 9, true);
        assertThat(ConflictRule.findBlockers(createWaiter("earlier", 1), List.of(holder)))
                .containsExactly(holder);
    }

    @Test
    void timestampsMayOverflow() {
        assertThat(ConflictRule.precedes(createWaiter("b", Long.MAX_VALUE), createWaiter("a", Long.MIN_VALUE)))
                .isTrue();
    }

    private static TestClaim createWaiter(String id, long enqueuedAt) {
        return new TestClaim(id, false, true, enqueuedAt, false);
    }

    /** Records the claim as a store would, and returns whether it was granted. */
    private boolean addClaim(ClaimSpec spec) {
        String id = "claim" + ++claimCount;
        OptionalInt busyIndex = ConflictRule.findFirstBusyKey(
                new TestClaim(id, spec.shared(), true, claimCount, false), spec.keys(), this::getEntries);
        TestClaim entry = new TestClaim(id, spec.shared(), true, claimCount, busyIndex.isEmpty());
        spec.keys()
                .subList(0, busyIndex.orElse(spec.keys().size() - 1) + 1)
                .forEach(key -> getEntries(key).add(entry));
        return busyIndex.isEmpty();
    }

    private List<TestClaim> getEntries(String key) {
        return entriesByKey.computeIfAbsent(key, _ -> new ArrayList<>());
    }
}
