package dev.redlock.contract;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.runInThreads;
import static dev.redlock.testbed.TestConcurrency.since;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.spi.Capability;
import dev.redlock.testbed.ReleasedVersion;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A rolling upgrade: clients of version 0.1.0 share the store. A store's contract test implements it to opt in. */
public interface UpgradeCases extends ContractSupport {

    ReleasedVersion.Client connectReleasedVersion();

    @Test
    default void theReleasedVersionsEntriesKeepTheirMeaning() {
        List<String> keys = List.of(createKey(), createKey());
        try (ReleasedVersion.Client released = connectReleasedVersion()) {
            try (ReleasedVersion.Lease writer = released.lock(keys).acquire(TIMEOUT)) {
                for (String key : keys) {
                    assertBusy(getClientA().lock(key));
                    assertBusy(getClientA().lock(key).shared());
                    assertThat(getClientA().inspector().holders(key))
                            .singleElement()
                            .matches(holder -> !holder.shared());
                }
                assertThat(writer.isValid()).isTrue();
            }
            try (ReleasedVersion.Lease reader = released.lock(keys).shared().acquire(TIMEOUT)) {
                assertFree(getClientA().lock(keys).shared());
                assertBusy(getClientA().lock(keys.getLast()));
                assertThat(reader.isValid()).isTrue();
            }
            try (Lease writer = getClientA().lock(keys).acquire(TIMEOUT)) {
                assertThat(keys)
                        .allMatch(
                                key -> released.lock(key).shared().tryAcquire().isEmpty());
                writer.ensureValid();
            }
        }
    }

    @Test
    default void bothVersionsExcludeEachOtherAndShareOneTokenSequence() {
        List<String> keys = List.of(createKey(), createKey());
        ExclusionChecker checker = new ExclusionChecker();
        try (ReleasedVersion.Client released = connectReleasedVersion()) {
            runInThreads(4, thread -> {
                List<String> threadKeys = thread < 2 ? keys : keys.subList(0, 1);
                for (int round = 0; round < 15; round++) {
                    if (thread % 2 == 0) {
                        try (ReleasedVersion.Lease lease =
                                released.lock(threadKeys).acquire(TIMEOUT)) {
                            checker.write(lease.fencingToken());
                        }
                    } else {
                        try (Lease lease = getClient(thread).lock(threadKeys).acquire(TIMEOUT)) {
                            checker.write(lease);
                        }
                    }
                }
            });
        }
        assertThat(checker.getWriteCount()).isEqualTo(60);
    }

    @Test
    @RequiresCapability(Capability.HOLD_AT_LEAST)
    default void bothVersionsRespectEachOthersReservations() {
        String key = createKey();
        Duration reservation = Duration.ofSeconds(1);
        try (ReleasedVersion.Client released = connectReleasedVersion()) {
            long startNanos = System.nanoTime();
            released.lock(key).holdAtLeast(reservation).acquire(TIMEOUT).close();
            acquireAndRelease(getClientA().lock(key).holdAtLeast(reservation));
            released.lock(key).acquire(TIMEOUT).close();
            assertThat(since(startNanos)).isGreaterThanOrEqualTo(reservation.multipliedBy(2));
        }
    }
}
