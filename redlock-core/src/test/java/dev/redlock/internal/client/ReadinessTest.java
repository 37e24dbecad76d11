package dev.redlock.internal.client;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.assertRemainsTrue;
import static dev.redlock.testbed.TestConcurrency.result;
import static dev.redlock.testbed.TestConcurrency.runInThread;
import static dev.redlock.testbed.TestConcurrency.since;
import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockBusyException;
import dev.redlock.LockClient;
import dev.redlock.LockException;
import dev.redlock.LockUnavailableException;
import dev.redlock.NamedLock;
import dev.redlock.spi.LockClients;
import dev.redlock.testbed.TestConcurrency.Task;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A client whose store has not finished starting. */
class ReadinessTest {
    private final ScriptedStore store = new ScriptedStore(TIMEOUT);
    private final LockClient client = LockClients.create(_ -> store);
    private final NamedLock lock = client.lock("a");

    @AfterEach
    void closeClient() {
        client.close();
    }

    @Test
    void timeoutOfAnEarlyAcquireStartsAtReadiness() {
        Duration wait = Duration.ofMillis(300);
        CompletableFuture<Lease> early = lock.acquireAsync(wait);
        assertRemainsTrue(wait.multipliedBy(2), () -> !early.isDone() && store.attempts.isEmpty());

        long readyAtNanos = System.nanoTime();
        store.started.complete(null);
        client.awaitReady();
        store.takeAttempt().listener().onBusy("held by another");

        assertThatThrownBy(() -> result(early)).isInstanceOf(LockBusyException.class);
        assertThat(since(readyAtNanos)).isGreaterThanOrEqualTo(wait);
    }

    @Test
    void earlyAcquiresCanBeCancelledAndInterrupted() {
        CompletableFuture<Lease> cancelled = lock.acquireAsync(Duration.ZERO);
        Task<Lease> interrupted = runInThread(() -> lock.acquire(Duration.ZERO));
        waitUntil(() -> assertThat(client.inspector().counts().waiters()).isEqualTo(2));

        cancelled.cancel(false);
        interrupted.thread().interrupt();

        assertThatThrownBy(interrupted::result).isExactlyInstanceOf(LockException.class);
        waitUntil(() -> assertThat(client.inspector().counts().waiters()).isZero());
        store.started.complete(null);
        client.awaitReady();
        assertThat(store.attempts).isEmpty();
    }

    @Test
    void closeFailsEarlyAcquiresAndAwaitReady() {
        CompletableFuture<Lease> early = lock.acquireAsync(TIMEOUT);

        client.close();

        assertThatThrownBy(() -> result(early)).isInstanceOf(LockUnavailableException.class);
        assertThatThrownBy(client::awaitReady).isInstanceOf(LockUnavailableException.class);
        assertThatThrownBy(lock::tryAcquire).hasMessageContaining("the lock client is closed");
        assertThat(store.closed).isTrue();
    }

    @Test
    void wrongSettingFailsAwaitReadyAndEveryAcquire() {
        CompletableFuture<Lease> early = lock.acquireAsync(TIMEOUT);

        store.started.completeExceptionally(new IllegalArgumentException("wrong password"));

        assertThatThrownBy(() -> result(early))
                .isInstanceOf(LockUnavailableException.class)
                .hasMessage("Lock 'a' is unavailable: wrong password");
        assertThatThrownBy(lock::tryAcquire).hasMessageContaining("wrong password");
        assertThatThrownBy(() -> LockClients.awaitReadyOrClose(client))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessage("wrong password");
        assertThat(store.closed).isTrue();
    }

    @Test
    void inspectorReportsTheStatusBeforeReadiness() {
        assertThat(client.inspector().store().available()).isFalse();
        assertThat(client.inspector().store().warnings()).containsExactly("a warning");
    }
}
