package dev.redlock.store.jdbc;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockUnavailableException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** MySQL and MariaDB with a lower packet limit than {@link DatabaseFixture#PACKET_LIMIT_BYTES}. */
interface PacketLimitCases extends SchemaSource {

    @Test
    default void aLockAboveThePacketLimitFailsAloneAndNamesTheLimit() {
        TestSchema schema = createSchema().migrate();
        List<String> keys = IntStream.range(0, LimitCases.MAX_KEY_COUNT)
                .mapToObj(Integer::toString)
                .toList();
        String url = schema.userUrl() + "&maxAllowedPacket=" + DatabaseFixture.PACKET_LIMIT_BYTES / 4;
        try (LockClient client = JdbcLocks.builder(TestSchema.createPool(url)).build()) {
            assertThatThrownBy(client.lock(keys)::tryAcquire)
                    .isInstanceOf(LockUnavailableException.class)
                    .hasMessageContaining("max_allowed_packet");
            assertThat(client.lock(keys.subList(0, 100)).acquire(TIMEOUT)).matches(Lease::isValid);
        }
    }
}
