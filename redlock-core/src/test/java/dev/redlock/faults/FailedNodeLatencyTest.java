package dev.redlock.faults;

import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockInspector.NodeState;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated // It measures latency, which concurrent tests would add to.
class FailedNodeLatencyTest extends FaultTest {

    @Test
    void aDeadAndAFrozenNodeDoNotDelayCallers() {
        fixture.start(5, LEASE);
        LockClient a = fixture.connect();
        LockClient b = fixture.connect();
        awaitVoters(a, 5);
        awaitVoters(b, 5);
        fixture.getNode(1).kill();
        fixture.getNode(2).freeze();

        List<Duration> cycles = IntStream.range(0, 41)
                .mapToObj(i -> measureDuration(() -> {
                    Lease lease = a.lock("key" + i).tryAcquire().orElseThrow();
                    assertThat(b.lock("key" + i).tryAcquire()).isEmpty();
                    lease.close();
                }))
                .sorted()
                .toList();

        // The shortest time that the client ever waits for a node is 100 ms.
        assertThat(cycles.get(20)).isLessThan(Duration.ofMillis(100));
        assertThat(cycles.get(40)).isLessThan(Duration.ofMillis(1500));
        waitUntil(() -> assertThat(getNodeStatus(a, 2).state()).isEqualTo(NodeState.DOWN));
        fixture.getNode(2).thaw();
        awaitVoters(a, 4);
        waitUntil(() -> assertThat(readLockTableKeys(fixture.getNode(2))).isEmpty());
    }
}
