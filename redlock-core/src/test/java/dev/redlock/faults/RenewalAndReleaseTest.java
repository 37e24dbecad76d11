package dev.redlock.faults;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.testbed.RedisServer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a holder leaves on the nodes after a partition or a crash. */
class RenewalAndReleaseTest extends FaultTest {

    @Test
    void aReleaseDuringAnOutageIsDeliveredAfterIt() {
        fixture.start(3, LONG_LEASE);
        ClientNetwork network = fixture.createNetwork();
        Lease lease = acquireOnEveryNode(fixture.connect(network));

        network.cut();
        lease.close();
        network.heal();

        awaitEmptyLockTables();
    }

    @Test
    void aReleaseThatGetsAnErrorReplyIsRepeated() {
        fixture.start(1, LONG_LEASE);
        RedisServer node = fixture.getNode(1);
        Lease lease = acquire(fixture.connect());

        node.call(redis -> redis.aclSetUser("default", "-del"));
        lease.close();
        assertThat(readLockValue(node)).isNotNull();
        node.call(redis -> redis.aclSetUser("default", "+del"));

        awaitEmptyLockTables();
    }

    @Test
    void aLateReleaseDoesNotAffectTheNextHolder() {
        fixture.start(3, LEASE);
        ClientNetwork network = fixture.createNetwork();
        LockClient a = fixture.connect(network);
        LockClient b = fixture.connect(fixture.getAddresses(), LONG_LEASE);
        Lease stale = acquireOnEveryNode(a);
        network.cut();
        awaitLockKeyExpiry();
        Lease next = acquireAfter(stale, b);
        awaitLockKeyOn(fixture.getNodes().subList(0, 1));
        String value = readLockValue(fixture.getNode(1));

        network.heal();
        stale.close();
        awaitVoters(a, 3);

        // This query follows the release on each connection.
        assertThat(a.inspector().holders(KEY))
                .singleElement()
                .matches(holder -> holder.fencingToken() == next.fencingToken());
        assertThat(readLockValue(fixture.getNode(1))).isEqualTo(value);
        assertThat(fixture.getNode(1).<Long>call(redis -> redis.pttl(LOCK_KEY)))
                .isGreaterThan(LONG_LEASE.minus(TIMEOUT).toMillis());
    }

    @Test
    void theSweepRemovesACrashedClientsRecordsAndNoOthers() {
        fixture.start(3, LEASE);
        Lease liveLease = acquireOnEveryNode(fixture.connect());
        ClientNetwork network = fixture.createNetwork();
        LockClient crashing = fixture.connect(network);
        List<String> keys = IntStream.range(0, 1000).mapToObj(i -> "key" + i).toList();
        crashing.lock(keys).acquire(TIMEOUT);
        crashing.lock("read").shared().acquire(TIMEOUT);
        var _ = enqueueWaiter(crashing.lock(KEY), 1);

        network.cut();

        for (RedisServer node : fixture.getNodes()) {
            waitUntil(() -> assertThat(readLockTableKeys(node).size()).isOne());
            assertThat(readLockTableKeys(node)).containsExactly(LOCK_KEY);
        }
        liveLease.ensureValid();
    }
}
