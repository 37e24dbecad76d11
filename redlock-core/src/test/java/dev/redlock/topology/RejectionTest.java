package dev.redlock.topology;

import static dev.redlock.testbed.TestConcurrency.runInThread;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.LockClient;
import dev.redlock.Redlock;
import dev.redlock.fixture.RedisTestSupport;
import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.RedisServers;
import dev.redlock.testbed.ReservedPort;
import dev.redlock.testbed.Sentinel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Start-up fails, and names the cause, if a majority of nodes definitely rejects the client. */
class RejectionTest extends RedisTestSupport {
    private static final String PASSWORD = "s3cr3t";

    /** Redis 6.2 does not name the command or key that a script may not use. */
    private static final String SCRIPT_DENIAL = "(?is).*(NOPERM|ACL failure|can't (run|access)).*";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-info",
                "-@scripting",
                "-set",
                "-mget",
                "-del",
                "-exists",
                "-pttl",
                "-hset",
                "-hmget",
                "-hdel",
                "-hscan",
                "-time",
                "resetkeys ~other:*",
                "resetkeys ~lock:__redlock__"
            })
    void aMissingPermissionStopsStartupDirectlyAndBehindSentinel(String rules) {
        RedisServer server = closeAfterTest(RedisServer.start());
        server.call(redis -> redis.aclSetUser("app", ("on >" + PASSWORD + " ~* &* +@all " + rules).split(" ", -1)));

        for (Redlock.Builder builder : createDirectAndSentinelBuilders(server)) {
            assertStartupFails(builder.username("app").password(PASSWORD), server.getAddress())
                    .withMessageMatching(SCRIPT_DENIAL)
                    .withMessageNotContaining(PASSWORD);
        }
    }

    @Test
    void aWrongPasswordStopsStartupDirectlyAndBehindSentinel() {
        RedisServer server = closeAfterTest(RedisServer.start("--requirepass", "other"));

        for (Redlock.Builder builder : createDirectAndSentinelBuilders(server)) {
            assertStartupFails(builder.password(PASSWORD), server.getAddress(), "WRONGPASS")
                    .withMessageNotContaining(PASSWORD);
        }
    }

    @Test
    void aRenamedInfoCommandStopsStartupDirectlyAndBehindSentinel() {
        RedisServer server = closeAfterTest(RedisServer.start("--rename-command", "INFO", "HIDDEN"));

        for (Redlock.Builder builder : createDirectAndSentinelBuilders(server)) {
            assertStartupFails(builder, server.getAddress(), "unknown command", "INFO");
        }
    }

    @Test
    void aServerWithoutARunIdStopsStartup() throws IOException {
        RedisServer server = closeAfterTest(RedisServer.start());

        assertStartupFails(createBuilder(startProxyThatHidesRunId(server)), "INFO shows no run_id");
    }

    @Test
    void aRejectingMajorityStopsStartupAndIsNamed() {
        RedisServers rejecting = closeAfterTest(RedisServers.start(2, "--requirepass", "other"));
        String accepting = closeAfterTest(RedisServer.start()).getAddress();

        assertStartupFails(
                createBuilder(
                        accepting,
                        rejecting.get(0).getAddress(),
                        rejecting.get(1).getAddress()),
                "2 of 3",
                rejecting.get(0).getAddress() + ": NOAUTH",
                rejecting.get(1).getAddress() + ": NOAUTH");
    }

    @Test
    void aRejectingMinorityDoesNotStopStartup() {
        String rejecting =
                closeAfterTest(RedisServer.start("--requirepass", "other")).getAddress();
        RedisServers accepting = closeAfterTest(RedisServers.start(2));

        LockClient client = connect(createBuilder(
                rejecting, accepting.get(0).getAddress(), accepting.get(1).getAddress()));

        assertThat(client.lock(KEY).tryAcquire()).isPresent();
        assertThat(getNodeStatus(client, 1).problem()).contains("NOAUTH");
    }

    @Test
    void anOutageBesideARejectingMinorityDoesNotStopStartup() {
        String rejecting =
                closeAfterTest(RedisServer.start("--requirepass", "other")).getAddress();
        RedisServers unavailable = closeAfterTest(RedisServers.start(2));
        unavailable.get(0).kill();
        unavailable.get(1).freeze();

        LockClient client = connect(createBuilder(
                rejecting, unavailable.get(0).getAddress(), unavailable.get(1).getAddress()));

        assertUnavailable(client, "NOAUTH", "Connection refused");
        unavailable.get(0).restartEmpty();
        unavailable.get(1).thaw();
        acquire(client).ensureValid();
    }

    @Test
    void anOutageBehindSentinelDoesNotStopStartup() {
        RedisServer server = closeAfterTest(RedisServer.start());
        server.kill();

        LockClient client = connect(createDirectAndSentinelBuilders(server).getLast());

        assertUnavailable(client, "Connection refused");
        server.restartEmpty();
        acquire(client).ensureValid();
    }

    private List<Redlock.Builder> createDirectAndSentinelBuilders(RedisServer server) {
        Sentinel sentinel =
                closeAfterTest(Sentinel.start("sentinel monitor locks 127.0.0.1 " + server.getPort() + " 9"));
        return List.of(
                createBuilder(server.getAddress()),
                createBuilder(sentinel.getAddress()).sentinelMaster("locks").replicaAcks(0));
    }

    /** Forwards connections, and renames the field in INFO's reply without changing the reply's length. */
    private String startProxyThatHidesRunId(RedisServer server) throws IOException {
        InetAddress loopback = InetAddress.ofLiteral(ReservedPort.HOST);
        ServerSocket listener = closeAfterTest(new ServerSocket(0, 0, loopback));
        // Closing the sockets ends these threads.
        runInThread(() -> {
            while (true) {
                Socket client = closeAfterTest(listener.accept());
                Socket upstream = closeAfterTest(new Socket(loopback, server.getPort()));
                runInThread(() -> client.getInputStream().transferTo(upstream.getOutputStream()));
                runInThread(() -> copyWithoutRunId(upstream, client));
            }
        });
        return ReservedPort.HOST + ":" + listener.getLocalPort();
    }

    private static Void copyWithoutRunId(Socket source, Socket target) throws IOException {
        byte[] buffer = new byte[65_536];
        for (int length; (length = source.getInputStream().read(buffer)) > 0; ) {
            String text = new String(buffer, 0, length, StandardCharsets.ISO_8859_1);
            target.getOutputStream().write(text.replace("run_id:", "hidden:").getBytes(StandardCharsets.ISO_8859_1));
        }
        return null;
    }
}
