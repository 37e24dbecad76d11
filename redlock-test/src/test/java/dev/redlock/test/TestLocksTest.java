package dev.redlock.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockUnavailableException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TestLocksTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final TestLocks locks = new TestLocks();
    private final LockClient client = locks.newClient();

    @AfterEach
    void close() {
        locks.close();
    }

    @Test
    void aWaiterGetsTheKeyWhenTheHoldEnds() {
        TestLocks.Fault hold = locks.holdElsewhere("key");
        CompletableFuture<Lease> waiter = client.lock("key").acquireAsync(TIMEOUT);
        assertThat(client.lock("key").tryAcquire()).isEmpty();
        hold.close();
        assertThat(waiter).succeedsWithin(TIMEOUT);
    }

    @Test
    void aFaultReachesAClientThatIsCreatedLater() {
        locks.holdElsewhere("key");
        assertThat(locks.newClient().lock("key").tryAcquire()).isEmpty();
    }

    @Test
    void losingALeaseFreesItsKeysForAHigherToken() {
        Lease lease =
                client.lock(List.of("a", "b")).holdAtLeast(Duration.ofHours(1)).acquire(TIMEOUT);
        locks.loseLease("a");
        assertThat(lease.isValid()).isFalse();
        assertThat(client.lock("b").acquire(Duration.ZERO).fencingToken()).isGreaterThan(lease.fencingToken());
    }

    @Test
    void aMistakenKeyIsReportedWithTheRealOnes() {
        client.lock("order:7").acquire(TIMEOUT);
        assertThatIllegalStateException()
                .isThrownBy(() -> locks.loseLease("lock:order:7"))
                .withMessageContaining("[order:7]");
        assertThatIllegalStateException().isThrownBy(() -> locks.holdElsewhere("order:7"));
    }

    @Test
    void anOutageLastsUntilItsLastHandleIsClosed() {
        TestLocks.Fault first = locks.outage();
        TestLocks.Fault second = locks.outage();
        first.close();
        first.close();
        assertThatThrownBy(client.lock("key")::tryAcquire).isInstanceOf(LockUnavailableException.class);
        second.close();
        assertThat(client.lock("key").tryAcquire()).isPresent();
    }

    @Test
    void anOutageOutlastsALease() {
        try (TestLocks brief = new TestLocks(Duration.ofMillis(300))) {
            CompletableFuture<Void> lost = new CompletableFuture<>();
            brief.newClient().lock("key").acquire(TIMEOUT).onLost(() -> lost.complete(null));
            brief.outage();
            assertThat(lost).succeedsWithin(TIMEOUT);
        }
    }

    @Test
    void aResetLeavesOpenLeasesAlone() {
        Lease lease = client.lock("key").acquire(TIMEOUT);
        locks.reset();
        assertThat(lease.isValid()).isTrue();
        assertThat(locks.isHeld("key")).isTrue();
    }
}
