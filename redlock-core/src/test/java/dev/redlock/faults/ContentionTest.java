package dev.redlock.faults;

import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockBusyException;
import dev.redlock.LockClient;
import dev.redlock.testbed.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Split votes, and Redis keys that other programs have set. */
class ContentionTest extends FaultTest {

    @ParameterizedTest
    @ValueSource(ints = {4, 5})
    void simultaneousAttemptsHaveExactlyOneWinner(int nodeCount) {
        fixture.start(nodeCount, LONG_LEASE);
        // Each client has its lowest latency to a different node, so that the votes split.
        List<LockClient> clients = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            ClientNetwork network = fixture.createNetwork();
            network.proxies().forEach(proxy -> proxy.setDelay(Duration.ofMillis(6)));
            network.proxies().get(i).heal();
            clients.add(fixture.connect(network));
        }

        for (int round = 0; round < 40; round++) {
            String key = "job" + round;
            List<CompletableFuture<Lease>> attempts = clients.stream()
                    .map(client -> client.lock(key).acquireAsync(Duration.ZERO))
                    .toList();
            assertThat(attempts.stream().filter(ContentionTest::isGranted).count())
                    .as("winners of %s", key)
                    .isOne();
        }
    }

    private static boolean isGranted(CompletableFuture<Lease> attempt) {
        try {
            return attempt.join().isValid();
        } catch (CompletionException e) {
            assertThat(e).hasCauseInstanceOf(LockBusyException.class);
            return false;
        }
    }

    @Test
    void aTwoToTwoVoteEndsPromptlyAndLeavesNothing() {
        fixture.start(4, LONG_LEASE);
        LockClient client = fixture.connect();
        setNxPx(LOCK_KEY, LONG_LEASE, fixture.getNodes().subList(0, 2));

        Duration time =
                measureDuration(() -> assertThat(client.lock(KEY).tryAcquire()).isEmpty());

        assertThat(time).isLessThan(Duration.ofSeconds(2));
        waitUntil(() -> assertThat(fixture.getNodes().stream().map(FaultTest::readLockValue))
                .containsExactly("textbook", "textbook", null, null));
    }

    @Test
    void aPlainSetNxClientAndALockClientExcludeEachOther() {
        fixture.start(5, LONG_LEASE);
        LockClient client = fixture.connect();
        Lease lease = acquireOnEveryNode(client);
        assertThat(setNxPx(LOCK_KEY, LONG_LEASE, fixture.getNodes())).isZero();
        lease.close();
        awaitEmptyLockTables();

        assertThat(setNxPx(LOCK_KEY, LONG_LEASE, fixture.getNodes().subList(0, 3)))
                .isEqualTo(3);

        assertThatThrownBy(() -> client.lock(KEY).acquire(Duration.ofMillis(300)))
                .isInstanceOf(LockBusyException.class)
                .hasMessageContaining("another program");
        assertThat(client.lock(KEY).shared().tryAcquire()).isEmpty();
        assertThat(client.lock(List.of("free", KEY)).tryAcquire()).isEmpty();
        assertThat(fixture.getNodes().subList(0, 3)).allMatch(node -> "textbook".equals(readLockValue(node)));
    }

    @Test
    void aKeyOfAnotherTypeIsBusyAndDoesNotAffectItsBatch() {
        fixture.start(1, LONG_LEASE);
        LockClient client = fixture.connect();
        RedisServer node = fixture.getNode(1);
        node.call(redis -> redis.rpush(LOCK_KEY, "foreign"));

        // Requested together, so that they share batches.
        List<CompletableFuture<Lease>> attempts = Stream.of(
                        client.lock("before"),
                        client.lock(KEY),
                        client.lock(List.of("a", KEY, "z")),
                        client.lock("after"))
                .map(lock -> lock.acquireAsync(Duration.ZERO))
                .toList();

        assertThat(attempts.stream().map(ContentionTest::isGranted)).containsExactly(true, false, false, true);
        assertThat(client.lock(KEY).shared().tryAcquire()).isEmpty();
        assertThat(client.lock(List.of("a", "z")).tryAcquire()).isPresent();
        assertThat(node.<List<String>>call(redis -> redis.lrange(LOCK_KEY, 0, -1)))
                .containsExactly("foreign");
        assertThat(node.<Long>call(redis -> redis.pttl(LOCK_KEY))).isEqualTo(-1);
    }

    @Test
    void aReleaseKeepsAValueThatAnotherProgramHasWritten() {
        fixture.start(1, LONG_LEASE);
        Lease lease = acquire(fixture.connect());
        fixture.getNode(1).call(redis -> redis.set(LOCK_KEY, "foreign"));

        lease.close();

        assertThat(readLockValue(fixture.getNode(1))).isEqualTo("foreign");
        assertThat(readLockTableKeys(fixture.getNode(1))).isEmpty();
    }
}
