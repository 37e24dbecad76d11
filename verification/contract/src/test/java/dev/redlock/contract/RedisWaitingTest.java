package dev.redlock.contract;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.assertRemainsTrue;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static dev.redlock.testbed.TestConcurrency.result;
import static dev.redlock.testbed.TestConcurrency.since;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.NamedLock;
import dev.redlock.Redlock;
import dev.redlock.testbed.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import redis.clients.jedis.args.ClientType;
import redis.clients.jedis.params.ClientKillParams;

/** What waiting costs Redis, and how waiters proceed without notifications. */
@Execution(ExecutionMode.CONCURRENT)
class RedisWaitingTest {
    private static final Duration LEASE = Duration.ofSeconds(30);

    private final RedisServer server = RedisServer.start();
    private final List<LockClient> clients = Stream.generate(() -> Redlock.builder()
                    .nodes(server.getAddress())
                    .lease(LEASE)
                    .skipRecoveryWait(true)
                    .build())
            .limit(3)
            .toList();

    @AfterEach
    void stopServer() {
        clients.forEach(LockClient::close);
        server.close();
    }

    @Test
    void aThousandWaitersCostWhatOnePollingClientDoes() {
        try (Lease held = getLock(0).acquire(TIMEOUT)) {
            long startNanos = System.nanoTime();
            long before = countCalls("evalsha");
            List<CompletableFuture<Lease>> waiters = Stream.generate(
                            () -> getLock(1).acquireAsync(TIMEOUT))
                    .limit(1000)
                    .toList();
            assertRemainsTrue(Duration.ofSeconds(1), held::isValid);
            long scripts = countCalls("evalsha") - before;
            // One poll in 50 ms at most, and the three clients' heartbeats.
            assertThat(scripts).isBetween(1L, 10 + since(startNanos).toMillis() / 40);
            waiters.forEach(waiter -> waiter.cancel(false));
        }
    }

    @Test
    void aReleaseNotifiesOnlyTheNextClient() {
        Lease held = getLock(0).acquire(TIMEOUT);
        CompletableFuture<Lease> next = getLock(1).acquireAsync(TIMEOUT);
        awaitQueueEntries(1);
        CompletableFuture<Lease> last = getLock(2).acquireAsync(TIMEOUT);
        awaitQueueEntries(2);
        held.close();
        Lease second = result(next);
        assertThat(countCalls("publish")).isEqualTo(1);
        second.close();
        result(last).close();
    }

    @Test
    void aWaiterPollsWhenItsSubscriptionIsKilled() {
        assertWaiterIsGrantedAfter(() -> server.call(
                redis -> redis.clientKill(ClientKillParams.clientKillParams().type(ClientType.PUBSUB))));
    }

    @Test
    void aWaiterPollsWhenPublishIsDenied() {
        assertWaiterIsGrantedAfter(() -> server.call(redis -> redis.aclSetUser("default", "-publish")));
        assertThat(countCalls("publish")).isZero();
    }

    @Test
    void aWaiterPollsForAForeignHolder() {
        server.call(redis -> redis.set("lock:key", "another library"));
        CompletableFuture<Lease> waiter = getLock(0).acquireAsync(TIMEOUT);
        awaitQueueEntries(1);
        assertThat(server.<Long>call(redis -> redis.del("lock:key"))).isOne();
        assertGrantedSoon(waiter);
    }

    private void assertWaiterIsGrantedAfter(Runnable fault) {
        Lease held = getLock(0).acquire(TIMEOUT);
        CompletableFuture<Lease> waiter = getLock(1).acquireAsync(TIMEOUT);
        awaitQueueEntries(1);
        fault.run();
        held.close();
        assertGrantedSoon(waiter);
    }

    private static void assertGrantedSoon(CompletableFuture<Lease> waiter) {
        assertThat(waiter).succeedsWithin(LEASE.dividedBy(10)).matches(Lease::isValid);
    }

    private NamedLock getLock(int client) {
        return clients.get(client).lock("key");
    }

    private void awaitQueueEntries(int count) {
        awaitCondition().until(() -> {
            String entry = server.call(redis -> redis.hget("lock:__redlock__", "k:lock:key"));
            return entry != null
                    && entry.lines().filter(line -> line.startsWith("Q ")).count() == count;
        });
    }

    private long countCalls(String command) {
        Matcher stats = Pattern.compile("cmdstat_" + command + ":calls=(\\d+)")
                .matcher(server.<String>call(redis -> redis.info("commandstats")));
        return stats.find() ? Long.parseLong(stats.group(1)) : 0;
    }
}
