package dev.redlock.topology;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.Redlock;
import dev.redlock.fixture.RedisTestSupport;
import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.RedisServers;
import dev.redlock.testbed.Replication;
import dev.redlock.testbed.Sentinel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Protocol.Command;

/** Runs every feature under the manual's ACL rules. No command may be denied, and no permission may be unused. */
class LeastAclTest extends RedisTestSupport {

    @Test
    void theRulesForIndependentServersAreMinimal() throws Exception {
        RedisServer server = closeAfterTest(RedisServer.start());
        assertRulesAreMinimal(server, "# Independent servers", createBuilder(server.getAddress()));
    }

    @Test
    void theRulesForSentinelAreMinimal() throws Exception {
        RedisServers servers = closeAfterTest(Replication.startServers(2));
        Replication.follow(servers.get(0), List.of(servers.get(1)));
        Sentinel sentinel = closeAfterTest(Sentinel.start(
                "user " + String.join(" ", readAclRules("# Sentinel: on the Sentinels")),
                "user default off",
                "sentinel monitor locks 127.0.0.1 " + servers.get(0).getPort() + " 9"));

        assertRulesAreMinimal(
                servers.get(0),
                "# Sentinel: on the primary and its replicas",
                createBuilder("redis://locks:secret@" + sentinel.getAddress()).sentinelMaster("locks"));
    }

    @Test
    void theRulesForClusterAreMinimal() throws Exception {
        RedisServer node = closeAfterTest(ClusterTest.startSingleNodeCluster());
        assertRulesAreMinimal(
                node,
                "# Cluster: on every node",
                createBuilder(node.getAddress()).cluster(true).replicaAcks(0));
    }

    private void assertRulesAreMinimal(RedisServer server, String heading, Redlock.Builder builder) throws Exception {
        List<String> rules = readAclRules(heading);
        server.call(
                redis -> redis.aclSetUser(rules.get(0), rules.stream().skip(1).toArray(String[]::new)));
        builder.username("locks").password("secret");
        LockClient a = connect(builder);
        LockClient b = connect(builder);

        Lease held = a.lock(List.of(KEY, "other")).fair().reentrant().acquire(TIMEOUT);
        assertThat(b.inspector().holders(KEY)).hasSize(1);
        Future<Lease> waiting = b.lock(KEY).acquireAsync(TIMEOUT);
        waitUntil(() -> assertThat(server.<List<String>>call(redis -> redis.pubsubChannels("*__redlock__*")))
                .hasSize(1));
        waitUntil(() -> assertThat(a.inspector().counts().renewals()).isPositive());
        held.close();
        waiting.get().close();
        try (Lease one = a.lock("read").shared().acquire(TIMEOUT);
                Lease two = b.lock("read").shared().acquire(TIMEOUT)) {
            assertThat(one.isValid() && two.isValid()).isTrue();
        }
        a.lock("job").holdAtLeast(TIMEOUT).holdAtMost(TIMEOUT).acquire(TIMEOUT).close();
        assertThat(b.lock("job").tryAcquire()).isEmpty();

        List<String> commands = rules.stream()
                .filter(rule -> rule.startsWith("+"))
                .map(rule -> "cmdstat_" + rule.substring(1).replaceAll("\\|.*", "") + (rule.contains("|") ? "" : ":"))
                .toList();
        waitUntil(() -> assertThat(server.<String>call(redis -> redis.info("commandstats")))
                .contains(commands));
        assertThat((List<?>) server.call(redis -> redis.sendCommand(Command.ACL, "LOG")))
                .as("denied commands")
                .isEmpty();
    }

    /** The user name and the rules on the line below this comment. */
    private static List<String> readAclRules(String heading) throws IOException {
        List<String> manual = Files.readAllLines(Path.of("../docs/connecting.md"));
        assertThat(manual).contains(heading);
        String line = manual.get(manual.indexOf(heading) + 1);
        assertThat(line).startsWith("ACL SETUSER ");
        return Stream.of(line.split(" ")).skip(2).toList();
    }
}
