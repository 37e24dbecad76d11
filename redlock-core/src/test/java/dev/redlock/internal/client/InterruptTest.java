package dev.redlock.internal.client;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.result;
import static dev.redlock.testbed.TestConcurrency.runInThread;
import static dev.redlock.testbed.TestConcurrency.since;
import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockException;
import dev.redlock.spi.LockClients;
import dev.redlock.testbed.TestConcurrency.Task;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** An interrupt ends each wait for a store that does not respond, and the thread's flag stays set. */
class InterruptTest {
    private final ScriptedStore store = new ScriptedStore(TIMEOUT);
    private final LockClient client = LockClients.create(_ -> store);

    @AfterEach
    void closeClient() {
        client.close();
    }

    @Test
    void interruptEndsAwaitReady() {
        assertThat(interruptDuring(client::awaitReady)).isExactlyInstanceOf(LockException.class);
    }

    @Test
    void interruptEndsAnAttemptInFlight() {
        store.started.complete(null);

        assertThat(interruptDuring(() -> client.lock("a").tryAcquire())).isExactlyInstanceOf(LockException.class);
    }

    @Test
    void interruptEndsAHoldersQuery() {
        assertThat(interruptDuring(() -> client.inspector().holders("a"))).isExactlyInstanceOf(LockException.class);
    }

    @Test
    void interruptEndsTheWaitForARelease() {
        store.started.complete(null);
        store.releaseConfirmation = new CompletableFuture<>();
        CompletableFuture<Lease> acquire = client.lock("a").acquireAsync(TIMEOUT);
        store.takeAttempt().grant(1);
        Lease lease = result(acquire);
        long startNanos = System.nanoTime();

        assertThat(interruptDuring(lease::close)).isNull();

        assertThat(since(startNanos)).isLessThan(Duration.ofNanos(ReleaseTracker.RELEASE_TIMEOUT_NANOS));
        assertThat(store.takeRelease()).isZero();
        store.releaseConfirmation.complete(null);
    }

    /** Interrupts the call once it waits, and returns what it threw. */
    private static Throwable interruptDuring(Runnable call) {
        Task<Throwable> caller = runInThread(() -> {
            Throwable thrown = catchThrowable(call::run);
            assertThat(Thread.currentThread().isInterrupted()).isTrue();
            return thrown;
        });
        waitUntil(() -> assertThat(caller.thread().getState()).isIn(Thread.State.WAITING, Thread.State.TIMED_WAITING));
        caller.thread().interrupt();
        return caller.result();
    }
}
