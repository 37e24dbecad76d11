package dev.redlock.topology;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.since;
import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockBusyException;
import dev.redlock.LockClient;
import dev.redlock.fixture.ContentionWorkload;
import dev.redlock.fixture.RedisTestSupport;
import dev.redlock.testbed.FaultProxy;
import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.RedisServers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** The procedures of the operations page, under contention. */
class OperationsTest extends RedisTestSupport {
    private final RedisServers servers = closeAfterTest(RedisServers.start(5));
    private final List<String> firstThree = servers.getAddresses().subList(0, 3);
    private final ContentionWorkload workload = closeAfterTest(new ContentionWorkload());

    @Test
    void aRollingRestartInterruptsNothing() {
        LockClient client = workload.addClient(createBuilder(firstThree).build());
        LockClient other = workload.addClient(createBuilder(firstThree).build());
        Lease holder = acquire(client);
        long firstStartAdmissions = client.inspector().store().degradedAdmissions();

        for (RedisServer server : servers.getAll().subList(0, 3)) {
            server.restartEmpty();
            awaitAdmission(server, client, other);
            workload.awaitProgress();
        }

        holder.ensureValid();
        assertThat(workload.getUnavailableCount()).isZero();
        assertThat(client.inspector().store().degradedAdmissions()).isEqualTo(firstStartAdmissions);
    }

    @Test
    void aNodeIsReplacedByStoppingItAndThenDeployingTheNewList() {
        List<LockClient> old = List.of(
                workload.addClient(createBuilder(firstThree).build()),
                workload.addClient(createBuilder(firstThree).build()));
        Lease holder = acquire(old.get(1));
        List<String> replaced =
                List.of(firstThree.get(0), firstThree.get(1), servers.get(3).getAddress());

        servers.get(2).kill();
        workload.awaitProgress();
        workload.stopClient(old.get(0));
        LockClient deployed = workload.addClient(createBuilder(replaced).build());
        awaitAllVoters(deployed);
        workload.awaitProgress();
        assertThat(deployed.lock(KEY).tryAcquire()).isEmpty();
        holder.ensureValid();
        workload.stopClient(old.get(1));
        LockClient lastDeployed = workload.addClient(createBuilder(replaced).build());

        // The new node is a full member once the change has completed.
        awaitNoWarnings(deployed);
        awaitNoWarnings(lastDeployed);
        servers.get(0).kill();
        workload.awaitProgress();
        acquireAfter(holder, deployed);
        assertThat(workload.getUnavailableCount()).isZero();
    }

    @Test
    void aLostMajorityIsRestoredWithEmptyServersAtTheSameAddresses() {
        LockClient client = workload.addClient(createBuilder(firstThree).build());
        workload.addClient(createBuilder(firstThree).build());
        workload.awaitProgress();
        Lease holder = acquire(client);

        List<RedisServer> lost = servers.getAll().subList(0, 2);
        lost.forEach(RedisServer::kill);
        waitUntil(() -> assertThat(holder.isValid()).isFalse());
        lost.forEach(RedisServer::restartEmpty);

        workload.awaitProgress();
        acquireAfter(holder, client);
    }

    @Test
    void locksMoveToOtherServersOnceAllOldClientsHaveStopped() {
        LockClient old = workload.addClient(createBuilder(firstThree).build());
        workload.awaitProgress();
        Lease before = acquire(old);

        workload.stopClient(old);
        acquireAfter(
                before,
                workload.addClient(createBuilder(servers.get(4).getAddress()).build()));
        workload.awaitProgress();
    }

    @Test
    void theLeaseChangesInARollingDeploy() {
        Duration longer = LEASE.multipliedBy(2);
        LockClient old = workload.addClient(createBuilder(firstThree).build());
        LockClient deployed =
                workload.addClient(createBuilder(firstThree).lease(longer).build());
        Lease holder = acquire(deployed);
        workload.awaitProgress();

        long startNanos = System.nanoTime();
        servers.get(0).restartEmpty();
        awaitAdmission(servers.get(0));
        assertThat(since(startNanos)).as("the wait of a restarted node").isGreaterThan(longer);

        workload.stopClient(old);
        workload.awaitProgress();
        holder.ensureValid();
        assertThat(workload.getUnavailableCount()).isZero();
    }

    @Test
    void deletingAKeyFreesNothingButStoppingItsHolderDoes() {
        List<FaultProxy> proxies = servers.getAll().subList(0, 3).stream()
                .map(server -> closeAfterTest(FaultProxy.to(server)))
                .toList();
        LockClient contender = workload.addClient(createBuilder(firstThree).build());
        Lease stuck = acquire(connect(
                createBuilder(proxies.stream().map(FaultProxy::getAddress).toList())));

        servers.forEach(server -> server.call(redis -> redis.del(LOCK_KEY)));
        assertThatThrownBy(() -> contender.lock(KEY).acquire(Duration.ZERO))
                .isInstanceOf(LockBusyException.class)
                .hasMessageContaining("held by " + ProcessHandle.current().pid() + "@");
        assertThat(contender.inspector().holders(KEY))
                .singleElement()
                .satisfies(holder -> assertThat(holder.process())
                        .startsWith(ProcessHandle.current().pid() + "@"));

        // The nodes cannot distinguish this from the end of the process.
        proxies.forEach(FaultProxy::cut);
        acquireAfter(stuck, contender);
        workload.awaitProgress();
    }

    @Test
    void aNodeNeedsUnderAKilobyteForEachHeldLock() {
        RedisServer server = servers.get(0);
        LockClient client =
                connect(createBuilder(server.getAddress()).lease(LONG_LEASE).skipRecoveryWait(true));
        int count = 10_000;
        List<Lease> leases =
                IntStream.range(0, count)
                        .mapToObj(i -> client.lock("order:" + i).acquireAsync(TIMEOUT))
                        .toList()
                        .stream()
                        .map(CompletableFuture::join)
                        .toList();
        long stateBytes = readMemoryUsage(server, STATE);
        long bytesPerLock = readMemoryUsage(server, "lock:order:1000");
        leases.stream().map(Lease::closeAsync).toList().forEach(CompletableFuture::join);
        waitUntil(() -> assertThat(server.<Long>call(Jedis::dbSize)).isOne());
        long idleBytes = readMemoryUsage(server, STATE);
        bytesPerLock += (stateBytes - idleBytes) / count;

        System.out.println("Bytes per held lock: " + bytesPerLock + "; of the idle state: " + idleBytes);
        assertThat(bytesPerLock).isBetween(100L, 1000L);
        assertThat(idleBytes).isLessThan(1_000_000);
    }

    private static long readMemoryUsage(RedisServer server, String key) {
        return server.call(redis -> redis.memoryUsage(key, 0));
    }
}
