package dev.redlock.testbed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;

class RedisServerTest {
    @Test
    void restartsFromASnapshotOrEmpty() {
        try (RedisServer server = RedisServer.start("--requirepass", "secret")) {
            server.call(redis -> redis.set("k", "old"));
            byte[] snapshot = server.createSnapshot();
            server.call(redis -> redis.set("k", "new"));

            server.restartFrom(snapshot);
            assertThat(server.<String>call(redis -> redis.get("k"))).isEqualTo("old");
            server.restartEmpty();
            assertThat(server.call(Jedis::dbSize)).isZero();
        }
    }

    @Test
    void answersNothingWhileFrozen() {
        try (RedisServer server = RedisServer.start();
                Jedis redis = server.connect()) {
            redis.getConnection().setSoTimeout(100);
            server.freeze();
            assertThatThrownBy(redis::ping).isInstanceOf(JedisConnectionException.class);
            server.thaw();
            assertThat(server.<String>call(Jedis::ping)).isEqualTo("PONG");
        }
    }

    @Test
    void aClockStepExpiresKeys() {
        try (RedisServer server = RedisServer.startWithFakeClock();
                Jedis redis = server.connect()) {
            redis.set("k", "v");
            redis.expire("k", 3000);
            server.stepClock(Duration.ofHours(-1));
            // Valkey rereads the wall clock only now and then.
            await().untilAsserted(() -> assertThat(redis.ttl("k")).isGreaterThan(6000));
            server.stepClock(Duration.ofHours(2));
            await().untilAsserted(() -> assertThat(redis.exists("k")).isFalse());
        }
    }

    @Test
    void closingLeavesNoProcessAndNoFiles() {
        RedisServers servers = RedisServers.start(3);
        assertThat(servers.getAddresses()).hasSize(3).doesNotHaveDuplicates();
        servers.get(0).freeze();
        servers.close();
        assertThat(servers.getAll()).allSatisfy(server -> {
            assertThat(server.getProcess().isAlive()).isFalse();
            assertThat(server.getProcess().getDirectory()).doesNotExist();
        });
    }

    @Test
    void aFailedStartShowsTheLog() {
        assertThatThrownBy(() -> RedisServer.start("--no-such-option", "1")).hasMessageContaining("no-such-option");
    }
}
