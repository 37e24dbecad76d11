package dev.redlock.contract;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockBusyException;
import dev.redlock.LockClient;
import dev.redlock.NamedLock;
import dev.redlock.contract.ConflictCase.ClaimSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The grant rule. Each claim comes from a client of its own, so that the store decides, and not a local queue. */
interface ConflictCases extends ContractSupport {

    @ParameterizedTest
    @MethodSource("dev.redlock.contract.ConflictCase#parseTable")
    default void theStoreFollowsTheGrantRule(ConflictCase conflictCase) {
        String prefix = createKey();
        List<Lease> leases = new ArrayList<>();
        List<CompletableFuture<Lease>> waiters = new ArrayList<>();
        int clientIndex = 0;
        try {
            for (ClaimSpec holder : conflictCase.holders()) {
                leases.add(createLock(getClient(clientIndex++), prefix, holder).acquire(TIMEOUT));
            }
            for (ClaimSpec waiter : conflictCase.waiters()) {
                LockClient client = getClient(clientIndex++);
                NamedLock lock = createLock(client, prefix, waiter);
                waiters.add(enqueueWaiter(client, prefix + waiter.keys().getFirst(), () -> lock.acquireAsync(TIMEOUT)));
            }
            NamedLock candidate = createLock(getClient(clientIndex), prefix, conflictCase.candidate());
            // A waiter's first attempt, which may cover all its keys, can still be in flight.
            awaitCondition().atMost(TIMEOUT.dividedBy(3)).until(() -> isFree(candidate) == conflictCase.granted());
            if (conflictCase.granted()) {
                candidate.acquire(TIMEOUT.dividedBy(3)).close();
            } else {
                assertThatThrownBy(() -> candidate.acquire(Duration.ofMillis(200)))
                        .isInstanceOf(LockBusyException.class);
            }
            assertThat(waiters).noneMatch(CompletableFuture::isDone);
            assertThat(leases).allMatch(Lease::isValid);
        } finally {
            // Cancelling one waiter may grant the next.
            waiters.stream()
                    .filter(waiter -> !waiter.cancel(false))
                    .forEach(waiter -> waiter.join().close());
            leases.forEach(Lease::close);
        }
    }

    private static NamedLock createLock(LockClient client, String prefix, ClaimSpec claim) {
        NamedLock lock = client.lock(claim.keys().stream().map(prefix::concat).toList());
        return claim.shared() ? lock.shared() : lock;
    }
}
