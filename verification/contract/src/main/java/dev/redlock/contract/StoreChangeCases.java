package dev.redlock.contract;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.assertRemainsTrue;
import static dev.redlock.testbed.TestConcurrency.runInThreads;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.Redlock;
import dev.redlock.testbed.RedisServer;
import java.time.Duration;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Changing the store of an application whose resources remember the highest token. */
interface StoreChangeCases extends ContractSupport {
    /** The manual's minimum delay between the last lock in one store and the first in another. */
    Duration SWITCH_DELAY = ofSeconds(2);

    @Test
    default void tokensKeepRisingFromRedisToThisStoreAndBack() {
        String key = createKey();
        ExclusionChecker fence = new ExclusionChecker();
        try (RedisServer redis = RedisServer.start()) {
            Supplier<LockClient> redisClientFactory = () -> Redlock.builder()
                    .nodes(redis.getAddress())
                    .skipRecoveryWait(true)
                    .build();
            writeAndStop(redisClientFactory.get(), key, fence);
            assertRemainsTrue(SWITCH_DELAY, () -> fence.getWriteCount() == 100);
            writeAndStop(store().connect(), key, fence);
            assertRemainsTrue(SWITCH_DELAY, () -> fence.getWriteCount() == 200);
            writeAndStop(redisClientFactory.get(), key, fence);
        }
        assertThat(fence.getWriteCount()).isEqualTo(300);
    }

    private void writeAndStop(LockClient client, String key, ExclusionChecker fence) {
        try (client) {
            runInThreads(4, thread -> {
                for (int round = 0; round < 25; round++) {
                    try (Lease lease = client.lock(key).acquire(TIMEOUT)) {
                        fence.write(lease);
                    }
                }
            });
        }
    }
}
