package dev.redlock.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockUnavailableException;
import dev.redlock.fixture.ChildJvmHolder;
import dev.redlock.testbed.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** The objections of docs/objections.md. Where textbook Redlock fails, the same servers show that too. */
class ObjectionsTest extends FaultTest {
    private static final String TEXTBOOK_KEY = "textbook";
    private static final Duration TEXTBOOK_LEASE = Duration.ofSeconds(30);

    @Test
    void aNodeFails() {
        fixture.start(5, LEASE);
        LockClient b = fixture.connect();
        Lease a = acquireOnEveryNode(fixture.connect());

        fixture.getNode(1).kill();
        assertRetainsLock(a, b, LEASE.multipliedBy(2));

        a.close();
        acquireAfter(a, b);
    }

    @Test
    void theNetworkPartitions() {
        fixture.start(5, LEASE);
        ClientNetwork networkOfA = fixture.createNetwork();
        LockClient a = fixture.connect(networkOfA);
        Lease held = acquireOnEveryNode(a);
        LockClient b = fixture.connect(fixture.createNetwork().reachOnly(3, 4, 5));
        AtomicInteger lossCallbackCount = new AtomicInteger();
        held.onLost(lossCallbackCount::incrementAndGet);

        networkOfA.proxies().subList(2, 5).forEach(FaultProxy::blackHole);
        Lease next = acquireAfter(held, b);
        assertThatThrownBy(() -> a.lock("other").tryAcquire()).isInstanceOf(LockUnavailableException.class);

        // The renewals that the partition delayed now arrive.
        networkOfA.heal();
        assertRetainsLock(next, a, LEASE);
        assertThat(held.isValid()).isFalse();
        assertThat(lossCallbackCount).hasValue(1);
    }

    @Test
    void aHolderPausesPastItsLeaseAndWritesLate() throws Exception {
        fixture.start(5, LEASE);
        LockClient b = fixture.connect();
        ChildJvmHolder a = closeAfterTest(new ChildJvmHolder(List.of(), fixture.getAddresses()));
        FencedRegister register = new FencedRegister();

        a.pause();
        Lease next = acquire(b);
        assertThat(register.write(next.fencingToken(), "from B")).isTrue();

        assertThat(a.queryValidity()).isFalse();
        // A holder that does not check its lease, or checked just before its pause, still writes.
        assertThat(register.write(a.getToken(), "from A")).isFalse();
        assertThat(register.value).isEqualTo("from B");
    }

    @Test
    void aNodesClockJumps31Seconds() {
        fixture.startWithFakeClocks(5, TEXTBOOK_LEASE);
        Lease a = acquire(fixture.connect(fixture.createNetwork().reachOnly(1, 2, 3)));
        LockClient b = fixture.connect(fixture.createNetwork().reachOnly(3, 4, 5));
        assertThat(setNxPx(TEXTBOOK_KEY, TEXTBOOK_LEASE, fixture.getNodes().subList(0, 3)))
                .isEqualTo(3);

        fixture.getNode(3).stepClock(Duration.ofSeconds(31));

        assertTextbookGrantsTwice();
        assertThat(readLockValue(fixture.getNode(3))).isNull();
        assertThat(b.lock(KEY).tryAcquire()).isEmpty();
        a.ensureValid();
        a.close();
        acquireAfter(a, b);
    }

    @Test
    void aNodeRestartsEmpty() {
        fixture.start(5, LEASE);
        ClientNetwork networkOfA = fixture.createNetwork().reachOnly(1, 2, 3);
        LockClient b = fixture.connect(fixture.createNetwork().reachOnly(3, 4, 5));
        Lease a = acquire(fixture.connect(networkOfA));
        assertThat(setNxPx(TEXTBOOK_KEY, TEXTBOOK_LEASE, fixture.getNodes().subList(0, 3)))
                .isEqualTo(3);

        networkOfA.reachOnly(1, 2);
        fixture.getNode(3).restartEmpty();

        assertTextbookGrantsTwice();
        acquireAfter(a, b);
    }

    private void assertTextbookGrantsTwice() {
        assertThat(setNxPx(TEXTBOOK_KEY, TEXTBOOK_LEASE, fixture.getNodes().subList(2, 5)))
                .as("nodes that grant a second textbook client")
                .isEqualTo(3);
    }

    private static final class FencedRegister {
        private long highestToken;
        private String value;

        synchronized boolean write(long token, String newValue) {
            if (token < highestToken) {
                return false;
            }
            highestToken = token;
            value = newValue;
            return true;
        }
    }
}
