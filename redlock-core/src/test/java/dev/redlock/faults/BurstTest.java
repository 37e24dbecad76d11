package dev.redlock.faults;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.assertRemainsTrue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated // It is CPU-bound, while the other tests mostly wait.
class BurstTest extends FaultTest {

    @Test
    void aBurstThatTakesLongerThanALeaseIsGrantedWholeLeases() {
        fixture.start(1, LEASE);
        ClientNetwork network = fixture.createNetwork();
        LockClient client = fixture.connect(network);
        // At a few hundred operations a round trip, the burst takes more than a lease.
        network.proxies().get(0).setDelay(Duration.ofMillis(20));

        List<CompletableFuture<Boolean>> burst = IntStream.range(0, 20_000)
                .mapToObj(i -> client.lock("key" + i)
                        .acquireAsync(Duration.ZERO)
                        .thenCompose(lease -> {
                            boolean valid = lease.isValid();
                            return lease.closeAsync().thenApply(closed -> valid);
                        }))
                .toList();

        assertThat(burst.stream().filter(CompletableFuture::join).count()).isEqualTo(20_000);
    }

    @Test
    void renewalsAreNotLimitedToOneScriptCallPerRoundTrip() {
        fixture.start(1, DEFAULT_LEASE);
        ClientNetwork network = fixture.createNetwork();
        network.proxies().getFirst().setDelay(Duration.ofMillis(400));
        LockClient client = fixture.connect(network);

        // One call of 256 renewals per round trip could keep 6,400 of them.
        List<CompletableFuture<Lease>> leases = IntStream.range(0, 10_000)
                .mapToObj(index -> client.lock("key" + index).acquireAsync(TIMEOUT))
                .toList();
        leases.forEach(CompletableFuture::join);

        assertRemainsTrue(
                DEFAULT_LEASE.plusSeconds(3), () -> client.inspector().counts().losses() == 0);
        assertThat(leases).allMatch(lease -> lease.join().isValid());
    }
}
