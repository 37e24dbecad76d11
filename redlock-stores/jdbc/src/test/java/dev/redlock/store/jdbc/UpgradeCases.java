package dev.redlock.store.jdbc;

import static dev.redlock.store.jdbc.SqlUnderTest.LEASE;
import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.assertRemainsTrue;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.testbed.ReleasedVersion;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A rolling deploy from version 0.1.0, on the table that it created. */
interface UpgradeCases extends SchemaSource {

    @Test
    default void bothVersionsExcludeEachOtherAndShareTokensAndReservations() {
        TestSchema schema = createSchema();
        try (ReleasedVersion.Client released =
                ReleasedVersion.connectToDatabase(TestSchema.createPool(schema.ownerUrl()), LEASE)) {
            ReleasedVersion.Lease first = released.lock(List.of("a", "b")).acquire(TIMEOUT);
            released.lock("reserved by 0.1.0")
                    .holdAtLeast(Duration.ofHours(1))
                    .acquire(TIMEOUT)
                    .close();
            schema.grant(TestSchema.DML_PRIVILEGES);
            try (LockClient current = schema.createBuilder().lease(LEASE).build()) {
                current.lock("reserved")
                        .holdAtLeast(Duration.ofHours(1))
                        .acquire(TIMEOUT)
                        .close();
                Lease renewed = current.lock("c").acquire(TIMEOUT);
                CompletableFuture<Lease> waiter = current.lock("b").acquireAsync(TIMEOUT);
                assertRemainsTrue(LEASE.plusSeconds(1), () -> first.isValid() && renewed.isValid() && !waiter.isDone());
                assertThat(released.lock("c").tryAcquire()).isEmpty();
                assertThat(released.lock("reserved").tryAcquire()).isEmpty();
                assertThat(current.lock("reserved by 0.1.0").tryAcquire()).isEmpty();

                first.close();
                Lease second = waiter.join();
                assertThat(second.fencingToken()).isGreaterThan(first.fencingToken());
                second.close();
                assertThat(released.lock("b").acquire(TIMEOUT).fencingToken()).isGreaterThan(second.fencingToken());
            }
        }
    }

    @Test
    default void theTokenFloorOfTheReleasedVersionCarriesOver() {
        TestSchema schema = createSchema();
        long token;
        try (ReleasedVersion.Client released =
                ReleasedVersion.connectToDatabase(TestSchema.createPool(schema.ownerUrl()), LEASE)) {
            try (ReleasedVersion.Lease lease = released.lock("key").acquire(TIMEOUT)) {
                // As if this holder's clock were a day ahead.
                token = lease.fencingToken() + Duration.ofDays(1).toMillis() * 1000;
                TestSchema.execute(schema.ownerUrl(), "UPDATE redlock_claim_v1 SET last_token = " + token);
            }
            awaitCondition().until(() -> schema.countRows("TRUE") == 0);
        }
        schema.grant(TestSchema.DML_PRIVILEGES);
        try (LockClient current = schema.createBuilder().build()) {
            assertThat(current.lock("key").acquire(TIMEOUT).fencingToken()).isGreaterThan(token);
        }
    }
}
