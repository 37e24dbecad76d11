package dev.redlock.faults;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.NamedLock;
import dev.redlock.fixture.RedisTestSupport;
import dev.redlock.testbed.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import redis.clients.jedis.params.SetParams;

/** The base of the tests that inject faults into independent servers and read their state. */
abstract class FaultTest extends RedisTestSupport {
    /** Added to an upper bound on elapsed time, for round trips and scheduling on a loaded machine. */
    static final Duration SCHEDULING_MARGIN = Duration.ofSeconds(2);

    /** Far above any wall clock in microseconds, so that only stored state can explain a higher token. */
    static final long HIGH_TOKEN = 7_000_000_000_000_001L;

    final ClusterFixture fixture = new ClusterFixture(resources);

    /** Acquires the lock, and waits until the nodes beyond the majority have recorded it too. */
    Lease acquireOnEveryNode(LockClient client) {
        awaitAllVoters(client);
        Lease lease = acquire(client);
        awaitLockKeyOn(fixture.getNodes());
        return lease;
    }

    static void awaitLockKeyOn(List<RedisServer> nodes) {
        waitUntil(() -> assertThat(nodes).allMatch(node -> readLockValue(node) != null));
    }

    void awaitLockKeyExpiry() {
        waitUntil(() -> assertThat(fixture.getNodes()).allMatch(node -> readLockValue(node) == null));
    }

    static String readLockValue(RedisServer node) {
        return node.call(redis -> redis.get(LOCK_KEY));
    }

    /** Does what a textbook client does on each node that it reaches, and returns the number of grants. */
    static long setNxPx(String key, Duration ttl, List<RedisServer> nodes) {
        SetParams params = SetParams.setParams().nx().px(ttl.toMillis());
        return nodes.stream()
                .map(node -> node.call(redis -> redis.set(key, "textbook", params)))
                .filter(Objects::nonNull)
                .count();
    }

    /** Makes the node reject every token up to {@link #HIGH_TOKEN}. */
    static void writeTokenFloor(RedisServer node) {
        node.call(redis -> redis.hset(STATE, Map.of("floor", "" + HIGH_TOKEN, "top", "" + HIGH_TOKEN)));
    }

    static Map<String, String> readState(RedisServer node) {
        return node.call(redis -> redis.hgetAll(STATE));
    }

    /** Returns the lock keys that have records or queue entries in the node's lock table. */
    static List<String> readLockTableKeys(RedisServer node) {
        return node.call(redis -> redis.hkeys(STATE)).stream()
                .filter(field -> field.startsWith("k:"))
                .map(field -> field.substring(2))
                .toList();
    }

    /** Returns the ids of the queue entries for {@link #KEY}, oldest first. */
    static List<String> readQueueEntries(RedisServer node) {
        return Objects.requireNonNullElse(readStateField(node, "k:" + LOCK_KEY), "")
                .lines()
                .filter(line -> line.startsWith("Q "))
                .map(line -> line.split(" ", -1)[1])
                .toList();
    }

    /** Starts to wait for {@link #KEY}, and returns once every node's queue has the expected length. */
    Future<Lease> enqueueWaiter(NamedLock lock, int expectedQueueLength) {
        Future<Lease> waiter = lock.acquireAsync(TIMEOUT);
        waitUntil(() -> assertThat(fixture.getNodes())
                .allMatch(node -> readQueueEntries(node).size() == expectedQueueLength));
        return waiter;
    }

    void awaitEmptyLockTables() {
        for (RedisServer node : fixture.getNodes()) {
            waitUntil(() -> {
                assertThat(node.<Object>call(redis -> List.copyOf(redis.keys("*"))))
                        .isEqualTo(List.of(STATE));
                assertThat(readLockTableKeys(node)).isEmpty();
            });
        }
    }

    /** Sums, over the nodes, the number that follows this label in INFO. */
    long sumInfoValues(String label) {
        long sum = 0;
        for (RedisServer node : fixture.getNodes()) {
            String info = node.call(redis -> redis.info("all"));
            Matcher number = Pattern.compile("(?m)^" + label + "(\\d+)").matcher(info);
            sum += number.find() ? Long.parseLong(number.group(1)) : 0;
        }
        return sum;
    }
}
