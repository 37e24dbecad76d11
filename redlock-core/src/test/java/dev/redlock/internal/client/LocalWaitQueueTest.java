package dev.redlock.internal.client;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.result;
import static dev.redlock.testbed.TestConcurrency.runInThread;
import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockBusyException;
import dev.redlock.LockClient;
import dev.redlock.LockLostException;
import dev.redlock.NamedLock;
import dev.redlock.internal.client.ScriptedStore.Attempt;
import dev.redlock.spi.LockClients;
import dev.redlock.testbed.TestConcurrency.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Orders of events inside one client that a real store cannot be forced to produce. */
class LocalWaitQueueTest {
    private final ScriptedStore store = ScriptedStore.createStarted(TIMEOUT);
    private final LockClient client = LockClients.awaitReadyOrClose(LockClients.create(_ -> store));
    private final NamedLock lock = client.lock("a");

    @AfterEach
    void closeClient() {
        client.close();
    }

    @Test
    void singleAttemptDoesNotInheritTheFailureOfAnEarlierAttempt() {
        CompletableFuture<Lease> early = lock.acquireAsync(Duration.ZERO);
        Attempt first = store.takeAttempt();
        CompletableFuture<Lease> late = lock.acquireAsync(Duration.ZERO);

        first.listener().onBusy("held by another");
        store.takeAttempt().grant(7);

        assertThatThrownBy(() -> result(early)).isInstanceOf(LockBusyException.class);
        assertThat(result(late).fencingToken()).isEqualTo(7);
    }

    @Test
    void singleAttemptCompletesWhenTheHeadOfTheQueueCancels() {
        CompletableFuture<Lease> firstReader =
                lock.shared().holdAtLeast(TIMEOUT).acquireAsync(TIMEOUT);
        store.takeAttempt().grant(0);
        store.takeReservation().result().complete(null);
        assertThat(result(firstReader).isValid()).isTrue();
        CompletableFuture<Lease> secondReader = lock.shared().acquireAsync(TIMEOUT);
        store.takeAttempt();
        CompletableFuture<Lease> writer = lock.acquireAsync(TIMEOUT);
        CompletableFuture<Lease> singleAttempt = lock.shared().acquireAsync(Duration.ZERO);

        secondReader.cancel(false);

        assertThatThrownBy(() -> result(singleAttempt)).isInstanceOf(LockBusyException.class);
        assertThat(writer).isNotDone();
    }

    @Test
    void readersDoNotEnlargeTheNextWritersTokenBlock() {
        List<CompletableFuture<Lease>> readers = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            readers.add(lock.shared().acquireAsync(TIMEOUT));
        }
        var _ = lock.acquireAsync(TIMEOUT);
        var _ = lock.acquireAsync(TIMEOUT);
        for (var reader : readers) {
            var _ = reader.thenCompose(Lease::closeAsync);
        }

        Attempt attempt = store.takeAttempt();
        for (; attempt.request().mode().isShared(); attempt = store.takeAttempt()) {
            attempt.grant(0);
        }

        assertThat(attempt.tokenCount())
                .as("1 for the head, and 16 for the other writer")
                .isEqualTo(17);
    }

    @Test
    void reentrantLeaseReportsItsLargestTokenAndTheTokenOfEachKey() {
        Task<Void> responder = runInThread(() -> {
            store.takeAttempt().grant(100);
            store.takeAttempt().grant(300);
            return null;
        });
        client.lock("b").reentrant().acquire(TIMEOUT);
        lock.reentrant().acquire(TIMEOUT);
        responder.result();

        Lease both = client.lock(List.of("a", "b")).reentrant().acquire(TIMEOUT);

        assertThat(List.of(both.fencingToken(), both.fencingToken("a"), both.fencingToken("b")))
                .containsExactly(300L, 300L, 100L);
    }

    @Test
    void reentrantAcquireFailsIfAJoinedKeyIsLostDuringTheWait() {
        Task<Void> responder = runInThread(() -> {
            Attempt outer = store.takeAttempt();
            outer.grant(1);
            Attempt inner = store.takeAttempt();
            outer.listener().onDeadlineChanged(System.nanoTime());
            inner.grant(2);
            return null;
        });
        lock.reentrant().acquire(TIMEOUT);

        assertThatThrownBy(() -> client.lock(List.of("a", "b")).reentrant().acquire(TIMEOUT))
                .isInstanceOf(LockLostException.class);

        responder.result();
        waitUntil(() -> assertThat(client.inspector().counts().held()).isZero());
    }
}
