package dev.redlock.testbed;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

class SwitchingProxyTest {
    @Test
    void anOpenConnectionMovesWithItsLoginAndDatabase() {
        try (RedisServers servers = RedisServers.start(2, "--requirepass", "secret");
                SwitchingProxy proxy = SwitchingProxy.to(servers.get(0));
                Jedis redis = new Jedis(ReservedPort.HOST, proxy.getPort(), 10_000)) {
            redis.auth("secret");
            redis.select(3);
            redis.set("first", "line\r\nbreak");
            assertThat(redis.mget("first", "second")).containsExactly("line\r\nbreak", null);

            proxy.switchTo(servers.get(1));
            redis.set("second", "");
            assertThat(redis.mget("first", "second")).containsExactly(null, "");
            assertThat(servers.get(1).<String>call(Jedis::info)).contains("db3:keys=1");

            proxy.switchTo(servers.get(0));
            assertThat(redis.keys("*")).containsExactly("first");
        }
    }
}
