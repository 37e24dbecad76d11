package dev.redlock.topology;

import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.LockClient;
import dev.redlock.fixture.ChildJvmClient;
import dev.redlock.fixture.ChildJvmHolder;
import dev.redlock.fixture.ClientFactory;
import dev.redlock.fixture.RedisTestSupport;
import dev.redlock.spi.LockClients;
import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.ClientKillParams;

class HostTest extends RedisTestSupport {

    @Test
    void anIpv6AddressWithADatabaseNumberWorks() {
        RedisServer server = closeAfterTest(RedisServer.start("--bind", "127.0.0.1", "::1"));
        LockClient client = connect(createBuilder("redis://[::1]:" + server.getPort() + "/5"));
        acquire(client).close();

        // A new connection must select the database again.
        server.call(redis -> redis.clientKill(new ClientKillParams().user("default")));
        acquire(client);

        assertThat(server.<String>call(Jedis::clientList)).contains("addr=[::1]:");
        assertThat(server.<String>call(redis -> redis.info("keyspace")))
                .contains("db5:keys=2")
                .doesNotContain("db0");
        assertStartupFails(createBuilder("redis://" + server.getAddress() + "/99"), "DB index is out of range");
    }

    @Test
    void aNameWithAnUnderscoreJoinsWhenItResolvesAndIsFollowedWhenItMoves(@TempDir Path directory) throws IOException {
        RedisServer first = closeAfterTest(RedisServer.start());
        ServerProcess second = startOnSecondAddress(first.getPort());
        Path hosts = Files.writeString(directory.resolve("hosts"), "");
        ServerProcess jvm = closeAfterTest(new ServerProcess("client"));
        String address = "lock_node_1:" + first.getPort();

        ChildJvmClient.start(jvm, buildResolverOptions(hosts), "redis://" + address);
        waitUntil(() -> assertThat(jvm.readLog()).contains("its host name does not resolve"));

        Files.writeString(hosts, "127.0.0.1 lock_node_1\n");
        waitUntil(() -> assertThat(jvm.readLog()).contains("locked on " + address));

        first.kill();
        Files.writeString(hosts, "127.0.0.2 lock_node_1\n");
        second.awaitReady(() -> {
            try (Jedis redis = new Jedis("127.0.0.2", first.getPort())) {
                return redis.hexists(STATE, "top");
            }
        });
        int logOffset = jvm.readLog().length();
        waitUntil(() -> assertThat(jvm.readLog().substring(logOffset)).contains("locked on " + address));
    }

    @Test
    void aHolderFollowsItsHostNameWhileTheOldServerKeepsRunning(@TempDir Path directory) throws IOException {
        RedisServer first = closeAfterTest(RedisServer.start());
        startOnSecondAddress(first.getPort());
        Path hosts = Files.writeString(directory.resolve("hosts"), "127.0.0.1 lock-node\n");
        List<String> nodes = List.of("lock-node:" + first.getPort());
        ChildJvmHolder holder = closeAfterTest(new ChildJvmHolder(buildResolverOptions(hosts), nodes));

        Files.writeString(hosts, "127.0.0.2 lock-node\n");
        LockClient contender = closeAfterTest(ClientFactory.connect(
                nodes, List.of("127.0.0.2:" + first.getPort()), LEASE, LockClients.createContext()));

        waitUntil(() -> assertThat(first.<String>call(Jedis::clientList))
                .as("connections to the old server")
                .hasLineCount(1));
        awaitAllVoters(contender);
        boolean granted = contender.lock(KEY).tryAcquire().isPresent();
        assertThat(granted && holder.queryValidity())
                .as("both leases are valid")
                .isFalse();
        assertThat(contender.lock("other").tryAcquire()).isPresent();
    }

    private ServerProcess startOnSecondAddress(int port) {
        ServerProcess server = closeAfterTest(new ServerProcess("moved"));
        server.start(List.of(
                System.getProperty("redis.server", "redis-server"), "--bind", "127.0.0.2", "--port", "" + port));
        server.awaitReady(() -> server.readLog().contains("Ready to accept"));
        return server;
    }

    /** With a hosts file, the JVM queries no name server. */
    private static List<String> buildResolverOptions(Path hosts) {
        return List.of(
                "-Djdk.net.hosts.file=" + hosts, "-Dsun.net.inetaddr.ttl=0", "-Dsun.net.inetaddr.negative.ttl=0");
    }
}
