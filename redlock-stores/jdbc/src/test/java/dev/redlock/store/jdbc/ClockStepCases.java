package dev.redlock.store.jdbc;

import static dev.redlock.store.jdbc.SqlUnderTest.LEASE;
import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.assertRemainsTrue;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static dev.redlock.testbed.TestConcurrency.since;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Wall clocks decide neither exclusion nor how long a crashed client blocks a key. */
interface ClockStepCases extends SchemaSource {

    @Test
    default void aForwardStepNeitherGrantsNorLosesAHeldLock() {
        TestSchema schema = createSchema().migrate();
        try (LockClient holder = schema.createBuilder().lease(LEASE).build();
                LockClient contender = schema.createBuilder().lease(LEASE).build();
                Lease lease = holder.lock("key").acquire(TIMEOUT)) {
            schema.stepAllClocks(Duration.ofHours(1));
            assertThat(contender.lock("key").tryAcquire()).isEmpty();
            CompletableFuture<Lease> next = contender.lock("key").acquireAsync(TIMEOUT);
            assertRemainsTrue(LEASE.plusSeconds(1), () -> lease.isValid() && !next.isDone());
            lease.close();
            assertThat(next.join().fencingToken()).isGreaterThan(lease.fencingToken());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {-24, 0, 24})
    default void aCrashedHoldersKeyIsFreedWithoutAWaiter(int stepHours) {
        TestSchema schema = createSchema().migrate();
        try (FaultyDataSource network = new FaultyDataSource(schema.userUrl());
                LockClient holder = JdbcLocks.builder(network).lease(LEASE).build();
                LockClient survivor = schema.createBuilder().lease(LEASE).build()) {
            Lease lease = holder.lock("key").acquire(TIMEOUT);
            network.disconnect();
            schema.stepAllClocks(Duration.ofHours(stepHours));

            awaitCondition().atMost(LEASE.multipliedBy(3)).until(() -> schema.countRows("TRUE") == 0);
            assertThat(lease.isValid()).isFalse();
            assertThat(survivor.lock("key").tryAcquire().orElseThrow().fencingToken())
                    .isGreaterThan(lease.fencingToken());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {-24, 24})
    default void aProcessThatStartsAloneAndTriesOnceGetsACrashedHoldersKey(int stepHours) {
        TestSchema schema = createSchema().migrate();
        try (FaultyDataSource network = new FaultyDataSource(schema.userUrl());
                LockClient holder = JdbcLocks.builder(network).lease(LEASE).build()) {
            Lease lease = holder.lock("key").acquire(TIMEOUT);
            network.disconnect();
            schema.stepAllClocks(Duration.ofHours(stepHours));
            try (LockClient job = schema.createBuilder().lease(LEASE).build()) {
                assertThat(job.lock("key").tryAcquire()).isPresent();
                assertThat(lease.isValid()).isFalse();
            }
        }
    }

    @Test
    default void aBackwardStepExtendsAReservationByItsOwnDurationAtMost() {
        TestSchema schema = createSchema().migrate();
        Duration reservation = Duration.ofSeconds(3);
        try (LockClient client = schema.createBuilder().lease(LEASE).build()) {
            long startNanos = System.nanoTime();
            client.lock("key").holdAtLeast(reservation).acquire(TIMEOUT).close();
            schema.stepAllClocks(Duration.ofDays(-1));
            client.lock("key").acquire(LEASE.multipliedBy(4));
            assertThat(since(startNanos)).isGreaterThan(reservation);
        }
    }
}
