package dev.redlock.store.jdbc;

import static dev.redlock.store.jdbc.SqlUnderTest.LEASE;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockUnavailableException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** {@code holdAtLeast} is stored only for a caller that receives its lease. */
interface ReservationCases extends SchemaSource {

    @Test
    default void aClientThatCrashesBeforeItsGrantLeavesNoReservation() {
        TestSchema schema = createSchema().migrate();
        try (FaultyDataSource network = new FaultyDataSource(schema.userUrl());
                LockClient job = JdbcLocks.builder(network).lease(LEASE).build();
                LockClient survivor = schema.createBuilder().lease(LEASE).build()) {
            AtomicBoolean hasInserted = new AtomicBoolean();
            network.failIf(sql -> hasInserted.get() || !hasInserted.compareAndSet(false, sql.startsWith("INSERT")));
            assertThatThrownBy(job.lock("key").holdAtLeast(Duration.ofHours(23))::tryAcquire)
                    .isInstanceOf(LockUnavailableException.class);
            assertThat(schema.countRows("state = 'HOLDING'")).isOne();
            assertThat(survivor.lock("key").acquire(LEASE.multipliedBy(3))).matches(Lease::isValid);
        }
    }

    @Test
    default void aReservationWhoseResponseWasLostIsWithdrawnAfterTheOutage() {
        TestSchema schema = createSchema().migrate();
        try (FaultyDataSource network = new FaultyDataSource(schema.userUrl());
                LockClient job = JdbcLocks.builder(network).lease(LEASE).build()) {
            network.failIf(sql -> {
                if (!sql.contains("SET keep_until") || !sql.contains("'HOLDING'")) {
                    return false;
                }
                // The statement takes effect, and the outage begins before its response.
                TestSchema.execute(
                        schema.ownerUrl(), "UPDATE redlock_claim_v1 SET keep_until = written_at + 82800000000");
                network.disconnect();
                return true;
            });
            assertThatThrownBy(job.lock("key").holdAtLeast(Duration.ofHours(23))::tryAcquire)
                    .isInstanceOf(LockUnavailableException.class);
            awaitCondition().until(() -> !job.inspector().store().available());
            assertThat(schema.countRows("keep_until > 0")).isOne();

            network.reconnect();
            assertThat(job.lock("key").acquire(LEASE.multipliedBy(3))).matches(Lease::isValid);
        }
    }
}
