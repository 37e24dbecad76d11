package dev.redlock.testbed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;

class FaultProxyTest {
    @AutoClose
    private final RedisServer server = RedisServer.start();

    @AutoClose
    private final FaultProxy link = FaultProxy.to(server);

    @Test
    void aCutRefusesUntilHealed() {
        link.cut();
        assertThatThrownBy(this::ping).isInstanceOf(JedisConnectionException.class);
        link.heal();
        assertThat(ping()).isEqualTo("PONG");
        await().until(() -> link.getConnectionCount() == 0);
    }

    @Test
    void aBlackHoleDeliversLate() {
        try (Jedis redis = new Jedis(ReservedPort.HOST, link.getPort(), 10_000)) {
            redis.ping();
            redis.getConnection().setSoTimeout(100);
            link.blackHoleRequests();
            assertThatThrownBy(() -> redis.set("k", "v")).isInstanceOf(JedisConnectionException.class);
        }
        assertThat(server.call(Jedis::dbSize)).isZero();
        link.heal();
        await().until(() -> server.call(Jedis::dbSize) == 1);
    }

    @Test
    void aDelayKeepsPipelining() throws Exception {
        link.setDelay(Duration.ofMillis(400));
        try (Socket socket = new Socket()) {
            socket.connect(ReservedPort.toLoopbackAddress(link.getPort()));
            socket.setTcpNoDelay(true);
            long start = System.nanoTime();
            for (int i = 0; i < 30; i++) {
                socket.getOutputStream().write("PING\r\n".getBytes(StandardCharsets.US_ASCII));
                Thread.sleep(2); // Makes each its own packet.
            }
            assertThat(socket.getInputStream().readNBytes(30 * 7)).hasSize(30 * 7);
            assertThat(Duration.ofNanos(System.nanoTime() - start))
                    .isBetween(Duration.ofMillis(400), Duration.ofSeconds(5));
        }
    }

    private String ping() {
        try (Jedis redis = new Jedis(ReservedPort.HOST, link.getPort(), 10_000)) {
            return redis.ping();
        }
    }
}
