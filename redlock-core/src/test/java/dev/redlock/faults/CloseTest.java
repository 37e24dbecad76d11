package dev.redlock.faults;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockUnavailableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated
@Execution(ExecutionMode.SAME_THREAD)
class CloseTest extends FaultTest {
    private List<Thread> threadsBefore;
    private long socketsBefore;

    @Test
    void closeLeavesNoThreadOrSocketEvenWithADeadAndAFrozenNode() throws Exception {
        startServers(5);
        LockClient a = fixture.connect();
        LockClient b = fixture.connect();
        Lease held = acquireOnEveryNode(a);
        CountDownLatch lost = new CountDownLatch(1);
        held.onLost(lost::countDown);
        Future<Lease> waiter = enqueueWaiter(b.lock(KEY), 1);
        fixture.getNode(4).kill();
        fixture.getNode(5).freeze();
        assertThat(JvmResourceUsage.getClientThreads()).hasSizeGreaterThan(threadsBefore.size());
        assertThat(JvmResourceUsage.countSockets()).isGreaterThan(socketsBefore);

        assertThat(measureDuration(b::close).plus(measureDuration(a::close))).isLessThan(Duration.ofSeconds(2));

        lost.await();
        assertThatThrownBy(waiter::get).hasCauseInstanceOf(LockUnavailableException.class);
        assertThat(fixture.getNodes().subList(0, 3))
                .allMatch(node -> readLockTableKeys(node).isEmpty());
        awaitResourcesReleased();
    }

    @Test
    void aRefusedStartLeavesNoThreadOrSocket() {
        startServers(1);
        // The same address and port, in a form that only the run id identifies as a duplicate.
        List<String> duplicates = List.of(
                fixture.getNode(1).getAddress(),
                "[::ffff:127.0.0.1]:" + fixture.getNode(1).getPort());

        assertThatIllegalArgumentException()
                .isThrownBy(() -> fixture.connect(duplicates, LEASE))
                .withMessageContaining("same Redis server");

        awaitResourcesReleased();
    }

    private void startServers(int nodeCount) {
        fixture.start(nodeCount, LONG_LEASE);
        threadsBefore = JvmResourceUsage.getClientThreads();
        socketsBefore = JvmResourceUsage.countSockets();
    }

    private void awaitResourcesReleased() {
        waitUntil(() -> {
            assertThat(JvmResourceUsage.getClientThreads()).allMatch(threadsBefore::contains);
            assertThat(JvmResourceUsage.countSockets()).isLessThanOrEqualTo(socketsBefore);
        });
    }

    /** The timer thread completes the waiters sequentially, so a continuation that blocked it would block the rest. */
    @Test
    void aCloseRunsNoContinuationOnTheTimerThread() {
        fixture.start(1, LONG_LEASE);
        LockClient client = fixture.connect();
        Set<String> threads = ConcurrentHashMap.newKeySet();
        List<CompletableFuture<?>> waiters = new ArrayList<>();
        for (String key : List.of("a", "b")) {
            client.lock(key).acquire(TIMEOUT);
            for (int i = 0; i < 20_000; i++) {
                waiters.add(client.lock(key)
                        .acquireAsync(LONG_LEASE)
                        .handle((_, _) -> threads.add(Thread.currentThread().getName())));
            }
        }

        client.close();

        waitUntil(() ->
                assertThat(waiters.stream().allMatch(CompletableFuture::isDone)).isTrue());
        assertThat(threads).containsOnly("redlock-async");
    }
}
