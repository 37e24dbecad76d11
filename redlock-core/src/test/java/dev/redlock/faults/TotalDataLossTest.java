package dev.redlock.faults;

import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.testbed.RedisServer;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;

/** Every node loses its data while A holds the lock, so the servers look new to a client that starts afterwards. */
class TotalDataLossTest extends FaultTest {

    enum DataLoss {
        RESTART,
        FLUSH,
        EVICTION
    }

    @ParameterizedTest
    @CsvSource({
        "RESTART, 1, PT10S",
        "FLUSH, 1, PT10S",
        "EVICTION, 1, PT10S",
        "RESTART, 3, PT5S",
        "FLUSH, 3, PT5S",
        "EVICTION, 3, PT5S"
    })
    void aNewClientWaitsUntilAPartitionedHoldersLeaseHasExpired(DataLoss loss, int nodeCount, Duration lease) {
        fixture.start(nodeCount, lease);
        ClientNetwork networkOfA = fixture.createNetwork();
        Lease a = acquireOnEveryNode(fixture.connect(networkOfA));

        networkOfA.cut();
        fixture.getNodes().forEach(node -> loseData(node, loss));
        a.ensureValid();

        acquireAfter(a, fixture.connect());
    }

    @ParameterizedTest
    @CsvSource({"RESTART, 1", "FLUSH, 1", "EVICTION, 1", "RESTART, 3"})
    void aNewClientNeverHoldsTogetherWithAConnectedHolder(DataLoss loss, int nodeCount) {
        fixture.start(nodeCount, LEASE);
        Lease a = acquireOnEveryNode(fixture.connect());

        fixture.getNodes().forEach(node -> loseData(node, loss));

        acquireAfterLossOrClose(a, fixture.connect(), LEASE);
    }

    @ParameterizedTest
    @CsvSource({"1, PT10S", "3, PT5S"})
    void aClientThatStartsDuringTheOutageWaitsUntilTheLeaseHasExpired(int nodeCount, Duration lease) {
        fixture.start(nodeCount, lease);
        ClientNetwork networkOfA = fixture.createNetwork();
        Lease a = acquireOnEveryNode(fixture.connect(networkOfA));
        networkOfA.cut();
        fixture.getNodes().forEach(RedisServer::kill);
        LockClient b = fixture.connect();

        fixture.getNodes().forEach(RedisServer::restartEmpty);

        acquireAfter(a, b);
    }

    @Test
    void aClosedClientsLongLeaseDoesNotLengthenTheRecoveryWait() {
        fixture.start(1, DEFAULT_LEASE);
        LockClient client = fixture.connect();
        try (LockClient longLeaseClient = fixture.connect(fixture.getAddresses(), Duration.ofHours(1))) {
            acquire(longLeaseClient).close();
            awaitHeartbeats();
        }
        awaitHeartbeats();

        fixture.getNode(1).restartEmpty();

        assertThat(measureDuration(() -> acquire(client)))
                .isLessThan(DEFAULT_LEASE.plus(SCHEDULING_MARGIN.multipliedBy(2)));
    }

    @Test
    void aClosedClientsLongLeaseInASnapshotDoesNotLengthenTheRecoveryWait() {
        fixture.start(1, LEASE);
        fixture.connect(fixture.getAddresses(), Duration.ofHours(1)).close();

        fixture.getNode(1).restartFrom(fixture.getNode(1).createSnapshot());

        fixture.connect().lock(KEY).acquire(Duration.ZERO).ensureValid();
    }

    /** Waits for two heartbeats with the default lease, so that their client has processed the first one's response. */
    private void awaitHeartbeats() {
        int initialCount = readHeartbeatCount();
        waitUntil(() -> assertThat(readHeartbeatCount()).isGreaterThanOrEqualTo(initialCount + 2));
    }

    /** A registration's version, its fourth field, increases with each heartbeat. */
    private int readHeartbeatCount() {
        return readStateField(fixture.getNode(1), "lists")
                .lines()
                .map(registration -> registration.split(" ", -1))
                .filter(fields -> fields[5].equals("" + DEFAULT_LEASE.toMillis()))
                .mapToInt(fields -> Integer.parseInt(fields[3]))
                .sum();
    }

    private static void loseData(RedisServer node, DataLoss loss) {
        switch (loss) {
            case RESTART -> node.restartEmpty();
            case FLUSH -> node.flush();
            case EVICTION -> {
                node.call(redis -> redis.configSet("maxmemory-policy", "allkeys-lru"));
                node.call(redis -> redis.configSet("maxmemory", "1"));
                waitUntil(() -> assertThat(node.<Long>call(Jedis::dbSize)).isZero());
                node.call(redis -> redis.configSet("maxmemory", "0"));
            }
        }
    }
}
