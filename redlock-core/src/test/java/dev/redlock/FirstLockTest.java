package dev.redlock;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.testbed.RedisServers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FirstLockTest {

    @ParameterizedTest
    @ValueSource(ints = {1, 5})
    void everyKindOfLockWorksOnNewServers(int nodeCount) {
        // With this lease, a client that waited for admission would exceed the test's timeout.
        Duration lease = Duration.ofHours(1);
        try (RedisServers servers = RedisServers.start(nodeCount);
                LockClient a = Redlock.builder()
                        .nodes(servers.getAddresses())
                        .lease(lease)
                        .skipRecoveryWait(true)
                        .build();
                LockClient b = Redlock.builder()
                        .nodes(servers.getAddresses())
                        .lease(lease)
                        .skipRecoveryWait(true)
                        .build()) {
            Lease first = a.lock("x").tryAcquire().orElseThrow();
            assertThat(b.lock("x").tryAcquire()).isEmpty();
            assertThat(b.inspector().holders("x"))
                    .singleElement()
                    .satisfies(holder -> assertThat(holder.fencingToken()).isEqualTo(first.fencingToken()));

            CompletableFuture<Lease> waiting = b.lock(List.of("x", "y")).acquireAsync(Duration.ofMinutes(1));
            first.close();
            try (Lease second = waiting.join()) {
                assertThat(second.fencingToken()).isGreaterThan(first.fencingToken());
                assertThat(a.lock("y").shared().tryAcquire()).isEmpty();
            }

            try (Lease one = a.lock("x").shared().acquire(Duration.ofMinutes(1));
                    Lease two = b.lock("x").shared().acquire(Duration.ofMinutes(1))) {
                assertThat(one.isValid() && two.isValid()).isTrue();
            }
            assertThat(a.lock("x").tryAcquire()).isPresent();
        }
    }
}
