package dev.redlock.internal.client;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.result;
import static dev.redlock.testbed.TestConcurrency.since;
import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockLostException;
import dev.redlock.LockUnavailableException;
import dev.redlock.NamedLock;
import dev.redlock.internal.client.ScriptedStore.Attempt;
import dev.redlock.internal.client.ScriptedStore.Reservation;
import dev.redlock.spi.LockClients;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A holdAtLeast is recorded before the caller gets its lease, and is withdrawn if the caller gets none. */
class ReservationTest {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration DAY = Duration.ofDays(1);

    /** Short, so that a renewal comes soon. */
    private static final Duration LEASE = Duration.ofSeconds(6);

    private final ScriptedStore store = ScriptedStore.createStarted(LEASE);
    private final LockClient client = LockClients.create(_ -> store);
    private final NamedLock lock = client.lock("a");

    /** The one thread that owns the reentrant leases. */
    private final ExecutorService owner = Executors.newSingleThreadExecutor();

    @AfterEach
    void closeClient() {
        client.close();
        owner.shutdownNow();
    }

    @Test
    void leaseIsDeliveredAfterTheReservationAndItsDurationCountsFromThen() {
        CompletableFuture<Lease> acquire = lock.holdAtLeast(HOUR).acquireAsync(Duration.ZERO);
        store.takeAttempt().grant(1);
        Reservation reservation = store.takeReservation();
        assertThat(reservation.duration()).isEqualTo(HOUR);
        assertThat(client.inspector().localLocks(1).getFirst().leases()).isZero();

        long recordedAtNanos = System.nanoTime();
        reservation.result().complete(null);
        result(acquire).close();

        assertThat(store.takeRelease()).isBetween(HOUR.minus(since(recordedAtNanos)), HOUR);
    }

    @Test
    void failedReservationIsWithdrawnAndRetriedWithANewClaim() {
        CompletableFuture<Lease> acquire = lock.holdAtLeast(HOUR).acquireAsync(TIMEOUT);
        store.takeAttempt().grant(1);
        failNextReservation();
        assertThat(store.takeRelease()).isZero();

        store.takeAttempt().grant(2);
        store.takeReservation().result().complete(null);

        assertThat(result(acquire).fencingToken()).isEqualTo(2);
    }

    @Test
    void failedReservationFailsASingleAttempt() {
        CompletableFuture<Lease> acquire = lock.holdAtLeast(HOUR).acquireAsync(Duration.ZERO);
        store.takeAttempt().grant(1);
        failNextReservation();

        assertThatThrownBy(() -> result(acquire))
                .isInstanceOf(LockUnavailableException.class)
                .hasMessage("Lock 'a' is unavailable: no majority");
        assertThat(store.takeRelease()).isZero();
        assertThat(client.inspector().localLocks(1)).isEmpty();
    }

    @Test
    void grantThatIsLostDuringTheReservationIsNotDelivered() {
        CompletableFuture<Lease> acquire = lock.holdAtLeast(HOUR).acquireAsync(Duration.ZERO);
        Attempt attempt = store.takeAttempt();
        attempt.grant(1);
        Reservation reservation = store.takeReservation();

        attempt.listener().onDeadlineChanged(System.nanoTime());
        attempt.listener().onDeadlineChanged(System.nanoTime() + LEASE.toNanos());
        reservation.result().complete(null);

        assertThatThrownBy(() -> result(acquire)).isInstanceOf(LockUnavailableException.class);
        assertThat(store.takeRelease()).isZero();
    }

    @Test
    void cancellationWithdrawsAReservationInFlight() {
        CompletableFuture<Lease> acquire = lock.holdAtLeast(HOUR).acquireAsync(TIMEOUT);
        store.takeAttempt().grant(1);
        store.takeReservation();

        acquire.cancel(false);

        assertThat(store.takeRelease()).isZero();
    }

    @Test
    void closeWithdrawsAReservationInFlight() {
        CompletableFuture<Lease> acquire = lock.holdAtLeast(HOUR).acquireAsync(TIMEOUT);
        store.takeAttempt().grant(1);
        store.takeReservation();

        client.close();

        assertThat(store.takeRelease()).isZero();
        assertThatThrownBy(() -> result(acquire)).isInstanceOf(LockUnavailableException.class);
    }

    @Test
    void closeWithdrawsTheReservationOfALeaseThatIsIssuedButNotDelivered() {
        // Occupies all completion threads, so that the next lease cannot be delivered.
        Semaphore gate = new Semaphore(0);
        for (int i = 0; i < 32; i++) {
            var _ = client.lock("other:" + i)
                    .acquireAsync(Duration.ZERO)
                    .whenComplete((_, _) -> gate.acquireUninterruptibly());
            store.takeAttempt().listener().onBusy("held by another");
            store.takeRelease();
        }
        waitUntil(() -> assertThat(gate.getQueueLength()).isEqualTo(32));
        CompletableFuture<Lease> acquire = lock.holdAtLeast(HOUR).acquireAsync(TIMEOUT);
        store.takeAttempt().grant(1);
        store.takeReservation().result().complete(null);
        waitUntil(() -> assertThat(client.inspector().counts().held()).isEqualTo(1));

        client.close();
        gate.release(32);

        assertThat(store.takeRelease()).isZero();
        assertThatThrownBy(() -> result(acquire)).isInstanceOf(LockUnavailableException.class);
    }

    @Test
    void nestedLockRecordsItsReservationBeforeItIsDelivered() {
        Lease outer = acquireOuter(Duration.ZERO);
        Future<Lease> nested = acquireNested(lock, TIMEOUT);

        Reservation reservation = store.takeReservation();
        assertAbout(reservation.duration(), DAY);
        assertThat(nested).isNotDone();
        reservation.result().complete(null);

        result(nested).close();
        outer.close();
        assertAbout(store.takeRelease(), DAY);
        assertThat(store.reservations).isEmpty();
    }

    @Test
    void nestedLockDoesNotShortenALongerReservation() {
        Lease outer = acquireOuter(DAY.multipliedBy(2));

        result(acquireNested(lock, TIMEOUT)).close();
        outer.close();

        assertThat(store.reservations).isEmpty();
        assertAbout(store.takeRelease(), DAY.multipliedBy(2));
    }

    @Test
    void failedNestedReservationIsSetBackAndRetried() {
        acquireOuter(HOUR);
        Future<Lease> nested = acquireNested(lock, TIMEOUT);

        failNextReservation();

        Reservation restored = store.takeReservation();
        assertAbout(restored.duration(), HOUR);
        restored.result().complete(null);
        Reservation retried = store.takeReservation();
        assertAbout(retried.duration(), DAY);
        assertThat(nested).isNotDone();
        retried.result().complete(null);
        assertThat(result(nested).isValid()).isTrue();
    }

    @Test
    void nestedSingleAttemptThatFailsRestoresTheEarlierReservationAndReleasesItsOtherKeys() {
        Lease outer = acquireOuter(HOUR);
        Future<Lease> nested = acquireNested(client.lock(List.of("a", "b")), Duration.ZERO);
        store.takeAttempt().grant(2);
        store.takeReservation().result().complete(null);

        failNextReservation();

        assertThatThrownBy(() -> result(nested)).isInstanceOf(LockUnavailableException.class);
        assertThat(store.takeRelease()).as("key b").isZero();
        assertAbout(store.takeReservation().duration(), HOUR);
        assertThat(outer.isValid()).isTrue();
        outer.close();
        assertAbout(store.takeRelease(), HOUR);
    }

    @Test
    void interruptWithdrawsANestedReservationAndAFailedWithdrawalIsRepeated() {
        acquireOuter(Duration.ZERO);
        Future<Lease> nested = acquireNested(lock, TIMEOUT);
        Reservation inFlight = store.takeReservation();

        nested.cancel(true);
        result(owner.submit(() -> client.inspector().localLocks(1)));
        assertThat(store.reservations).as("calls do not overlap").isEmpty();
        inFlight.result().complete(null);

        assertThat(failNextReservation()).isZero();
        assertThat(store.takeReservation().duration()).isZero();
    }

    @Test
    void closeEndsTheWaitForANestedReservationAndWithdrawsIt() {
        acquireOuter(Duration.ZERO);
        Future<Lease> nested = acquireNested(lock, TIMEOUT);
        store.takeReservation();

        client.close();

        assertThatThrownBy(() -> result(nested)).isInstanceOf(LockLostException.class);
        assertThat(store.takeRelease()).isZero();
    }

    private Lease acquireOuter(Duration holdAtLeast) {
        Future<Lease> outer =
                owner.submit(() -> lock.reentrant().holdAtLeast(holdAtLeast).acquire(TIMEOUT));
        store.takeAttempt().grant(1);
        if (holdAtLeast.isPositive()) {
            store.takeReservation().result().complete(null);
        }
        return result(outer);
    }

    private Future<Lease> acquireNested(NamedLock nestedLock, Duration wait) {
        return owner.submit(() -> nestedLock.reentrant().holdAtLeast(DAY).acquire(wait));
    }

    private Duration failNextReservation() {
        Reservation reservation = store.takeReservation();
        reservation.result().completeExceptionally(new LockUnavailableException("no majority"));
        return reservation.duration();
    }

    private static void assertAbout(Duration actual, Duration expected) {
        assertThat(actual).isBetween(expected.minus(TIMEOUT), expected);
    }
}
