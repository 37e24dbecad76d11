package dev.redlock.faults;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.assertRemainsTrue;
import static dev.redlock.testbed.TestConcurrency.runInThread;
import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockInspector.NodeState;
import dev.redlock.Redlock;
import dev.redlock.testbed.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.Isolated;
import redis.clients.jedis.Jedis;

/** The long runs of scripts/endurance, on five nodes with default settings. Each prints its figures. */
@Tag("soak")
@Isolated
@Execution(ExecutionMode.SAME_THREAD)
@Timeout(value = 20, unit = TimeUnit.MINUTES)
class EnduranceTest extends FaultTest {

    private LockClient client;

    @BeforeEach
    void startClient() {
        fixture.start(5, DEFAULT_LEASE);
        client = closeAfterTest(Redlock.builder().nodes(fixture.getAddresses()).build());
    }

    @Test
    void leasesAreRenewedAtScale() {
        int count = 100_000;
        long emptyHeap = JvmResourceUsage.measureLiveHeapKilobytes();
        List<Lease> leases = new ArrayList<>();
        // Concurrently, which is the worst case for renewing the first ones on time.
        Duration acquireTime = measureDuration(() ->
                leases.addAll(joinAll(0, count, i -> client.lock("order:" + i).acquireAsync(Duration.ofMinutes(1)))));

        LongAccumulator minRemainingMillis = new LongAccumulator(Math::min, Long.MAX_VALUE);
        Random random = new Random(1);
        assertRemainsTrue(DEFAULT_LEASE.multipliedBy(3), () -> {
            assertThat(client.inspector().counts().losses()).isZero();
            random.ints(200, 0, count)
                    .forEach(i -> minRemainingMillis.accumulate(
                            leases.get(i).remaining().toMillis()));
            return true;
        });

        assertThat(leases.stream().filter(Lease::isValid).count()).isEqualTo(count);
        assertThat(fixture.getNodes()).allMatch(node -> node.call(Jedis::dbSize) == count + 1);
        printResult("%,d leases acquired in %,d ms and held for 30 s: %d lost, minimum remaining time %,d ms"
                .formatted(
                        count,
                        acquireTime.toMillis(),
                        client.inspector().counts().losses(),
                        minRemainingMillis.get()));
        printResult("each lease costs %,d bytes of heap and %,d bytes on each node; %d client threads"
                .formatted(
                        (JvmResourceUsage.measureLiveHeapKilobytes() - emptyHeap) * 1024 / count,
                        sumInfoValues("used_memory:") / 5 / count,
                        JvmResourceUsage.getClientThreads().size()));
        joinAll(0, count, i -> leases.get(i).closeAsync());
        waitUntil(() -> assertThat(fixture.getNodes()).allMatch(node -> node.call(Jedis::dbSize) == 1));
    }

    @Test
    void keysLeaveNoState() {
        lockAndReleaseKeys(0, 100_000);
        MemoryUsage early = measureMemoryUsage();
        printResult("after   100,000 keys: " + early);

        lockAndReleaseKeys(100_000, 1_000_000);
        MemoryUsage late = measureMemoryUsage();
        printResult("after 1,000,000 keys: " + late);

        assertThat(late.stateFields()).isEqualTo(early.stateFields());
        assertThat(late.nodeKilobytes()).isLessThan(early.nodeKilobytes() + 500);
        assertThat(late.heapKilobytes()).isLessThan(early.heapKilobytes() + 500);
    }

    private void lockAndReleaseKeys(int from, int to) {
        for (int first = from; first < to; first += 2000) {
            List<Lease> leases =
                    joinAll(first, first + 2000, i -> client.lock("order:" + i).acquireAsync(TIMEOUT));
            joinAll(0, leases.size(), i -> leases.get(i).closeAsync());
        }
    }

    private record MemoryUsage(long redisKeys, long stateFields, long nodeKilobytes, long heapKilobytes) {}

    private MemoryUsage measureMemoryUsage() {
        awaitEmptyLockTables();
        RedisServer node = fixture.getNode(1);
        return new MemoryUsage(
                node.call(Jedis::dbSize),
                node.call(redis -> redis.hlen(STATE)),
                sumInfoValues("used_memory:") / 5 / 1024,
                JvmResourceUsage.measureLiveHeapKilobytes());
    }

    @Test
    void soakKeepsResourceUsageConstant() throws Exception {
        List<LockClient> clients = List.of(client, fixture.connect());
        List<Lease> longLeases = joinAll(0, 100, i -> client.lock("long:" + i).acquireAsync(TIMEOUT));
        PacedWorkload workload = new PacedWorkload();
        List<CompletableFuture<Void>> workers = IntStream.range(0, 8)
                .mapToObj(seed -> runInThread(() -> workload.run(clients.get(seed % 2), new Random(seed)))
                        .outcome())
                .toList();

        List<Sample> samples = new ArrayList<>();
        for (int minute = 1; minute <= 10; minute++) {
            if (minute == 4) {
                fixture.getNode(5).freeze();
            } else if (minute == 8) {
                assertThat(getNodeStatus(client, 5).state()).isEqualTo(NodeState.DOWN);
                fixture.getNode(5).thaw();
            }
            TimeUnit.MINUTES.sleep(1);
            samples.add(new Sample(
                    workload.cycles.getAndSet(0),
                    workload.slowestMillis.getThenReset(),
                    JvmResourceUsage.measureLiveHeapKilobytes(),
                    JvmResourceUsage.getClientThreads().size(),
                    JvmResourceUsage.countSockets()));
            printResult("minute %2d, node 5 %s: %s"
                    .formatted(minute, getNodeStatus(client, 5).state(), samples.get(minute - 1)));
        }
        workload.stop.set(true);
        for (Future<Void> worker : workers) {
            worker.get();
        }

        Sample baseline = samples.get(1);
        assertThat(samples.subList(2, 10)).allSatisfy(sample -> {
            assertThat(sample.cycles()).isGreaterThan(baseline.cycles() / 2);
            assertThat(sample.slowestMillis()).isLessThan(2000);
            assertThat(sample.heapKilobytes()).isLessThan(baseline.heapKilobytes() + 1000);
            assertThat(sample.threads()).isLessThanOrEqualTo(baseline.threads() + 4);
            assertThat(sample.sockets()).isLessThanOrEqualTo(baseline.sockets() + 2);
        });
        assertThat(longLeases).allMatch(Lease::isValid);
        clients.forEach(each -> awaitVoters(each, 5));
        longLeases.forEach(Lease::close);
        awaitEmptyLockTables();
    }

    private record Sample(long cycles, long slowestMillis, long heapKilobytes, int threads, long sockets) {}

    /** Paced cycles, half of them on one contended key and half on unique keys. */
    private static final class PacedWorkload {
        final AtomicBoolean stop = new AtomicBoolean();
        final AtomicLong cycles = new AtomicLong();
        final LongAccumulator slowestMillis = new LongAccumulator(Math::max, 0);
        private final AtomicLong lastToken = new AtomicLong();

        Void run(LockClient client, Random random) throws InterruptedException {
            while (!stop.get()) {
                String key = random.nextBoolean() ? KEY : "order:" + random.nextLong();
                slowestMillis.accumulate(
                        measureDuration(() -> runCycle(client, key)).toMillis());
                cycles.incrementAndGet();
                TimeUnit.MILLISECONDS.sleep(random.nextInt(160));
            }
            return null;
        }

        private void runCycle(LockClient client, String key) {
            try (Lease lease = client.lock(key).acquire(TIMEOUT)) {
                if (key.equals(KEY)) {
                    assertThat(lastToken.getAndSet(lease.fencingToken())).isLessThan(lease.fencingToken());
                }
            }
        }
    }

    private static <T> List<T> joinAll(int from, int to, IntFunction<CompletableFuture<T>> call) {
        List<CompletableFuture<T>> futures =
                IntStream.range(from, to).mapToObj(call).toList();
        return futures.stream().map(CompletableFuture::join).toList();
    }

    private static void printResult(String result) {
        System.out.println("== " + result);
    }
}
