package dev.redlock.store.etcd;

import static dev.redlock.store.etcd.EtcdKeys.toBytes;
import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static dev.redlock.testbed.TestConcurrency.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockUnavailableException;
import dev.redlock.NamedLock;
import dev.redlock.testbed.EtcdServer;
import io.etcd.jetcd.Client;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The limits of the servers and of gRPC. */
@Tag("once")
@Execution(ExecutionMode.CONCURRENT)
class EtcdLimitsTest {

    @Test
    void theLargestLockNeeds96OperationsPerTransactionAnd512KiBPerRequest() {
        try (EtcdServer server = EtcdServer.start("--max-txn-ops=96", "--max-request-bytes=524288");
                LockClient client = connect(server)) {
            NamedLock lock = client.lock(createKeys(1000)).holdAtLeast(Duration.ofSeconds(1));
            assertThat(lock.acquire(TIMEOUT).isValid()).isTrue();
        }
    }

    @Test
    void aLockAboveMaxTxnOpsIsRefusedWithTheCause() {
        assertOnlyTheLargerLockIsRefused("--max-txn-ops=95", 991, "too many operations");
    }

    @Test
    void aLockAboveMaxRequestBytesIsRefusedWithTheCause() {
        assertOnlyTheLargerLockIsRefused("--max-request-bytes=262144", 500, "request is too large");
    }

    @Test
    void aQueueAboveTheDefaultGrpcResponseLimitIsRead() {
        try (EtcdUnderTest etcd = new EtcdUnderTest();
                LockClient client = etcd.connect()) {
            Lease reader = client.lock("key").shared().acquire(TIMEOUT);
            String entryKey = etcd.listKeys("redlock/").getFirst();
            for (int index = 0; index < 5; index++) {
                result(etcd.jetcd
                        .getKVClient()
                        .put(toBytes(entryKey + index + ".0"), toBytes("shared waits 1 " + "x".repeat(1 << 20))));
            }
            assertThat(client.inspector().holders("key").size()).isEqualTo(6);
            reader.ensureValid();
        }
    }

    @Test
    void aLongOutageResetsTheReconnectionBackoff() throws Exception {
        AtomicInteger clientCount = new AtomicInteger();
        try (EtcdServer server = EtcdServer.start();
                EtcdConnection connection = EtcdConnection.createOwned(() -> {
                    clientCount.incrementAndGet();
                    return Client.builder()
                            .endpoints("http://" + server.getAddress())
                            .waitForReady(false)
                            .build();
                })) {
            EtcdSession session = new EtcdSession(connection, TIMEOUT);
            long sessionId = session.sendHeartbeat().id();
            server.getProcess().kill();
            awaitCondition().until(() -> {
                assertThatThrownBy(session::sendHeartbeat).isInstanceOf(ExecutionException.class);
                return clientCount.get() == 2;
            });
            server.restart();
            awaitCondition()
                    .ignoreExceptions()
                    .until(() -> session.sendHeartbeat().id() == sessionId);
        }
    }

    private static void assertOnlyTheLargerLockIsRefused(
            String serverOption, int acceptedKeyCount, String expectedCause) {
        try (EtcdServer server = EtcdServer.start(serverOption);
                LockClient client = connect(server)) {
            assertThatThrownBy(client.lock(createKeys(1000))::tryAcquire)
                    .isInstanceOf(LockUnavailableException.class)
                    .hasMessageContaining(expectedCause);
            assertThat(client.lock(createKeys(acceptedKeyCount))
                            .acquire(TIMEOUT)
                            .isValid())
                    .isTrue();
        }
    }

    private static LockClient connect(EtcdServer server) {
        return EtcdLocks.builder().endpoints(server.getAddress()).build();
    }

    private static List<String> createKeys(int count) {
        return IntStream.range(0, count).mapToObj(index -> "key" + index).toList();
    }
}
