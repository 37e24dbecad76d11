package dev.redlock.topology;

import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.fixture.ChildJvmClient;
import dev.redlock.fixture.RedisTestSupport;
import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.RedisServers;
import dev.redlock.testbed.ServerProcess;
import java.util.List;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.params.ClientKillParams;

class LogTest extends RedisTestSupport {
    private final ServerProcess jvm = closeAfterTest(new ServerProcess("client"));

    @Test
    void anOutageLogsEachCauseAndStateChangeOnceAndNoFailedCall() {
        RedisServer server = closeAfterTest(RedisServer.start());

        ChildJvmClient.start(jvm, List.of(), server.getAddress());
        waitUntil(() -> assertThat(jvm.readLog()).contains("locked on"));

        int outageOffset = jvm.readLog().length();
        server.kill();
        waitUntil(() -> assertThat(jvm.readLog().substring(outageOffset).split("LockUnavailableException", -1))
                .hasSizeGreaterThan(4));
        int restartOffset = jvm.readLog().length();
        server.restartEmpty();
        waitUntil(() -> assertThat(jvm.readLog().substring(restartOffset)).contains("locked on"));

        List<String> lines = ChildJvmClient.findLogLines(jvm.readLog().substring(outageOffset));
        // The causes are the closed connection, the refused ones, and possibly one that the dying server accepted.
        assertThat(lines.subList(0, lines.size() - 3))
                .hasSizeBetween(1, 3)
                .allSatisfy(line -> assertThat(line).contains("WARN", server.getAddress() + " is down"))
                .map(line -> line.substring(line.indexOf(" is down")))
                .doesNotHaveDuplicates();
        assertThat(lines.subList(lines.size() - 3, lines.size()))
                .satisfiesExactly(
                        line -> assertThat(line).contains("INFO", "is recovering"),
                        line -> assertThat(line).contains("WARN", "without a majority of voters"),
                        line -> assertThat(line).contains("INFO", "votes"));
    }

    @Test
    void aFirstStartLogsOneLineWithTheReasonForItsWait() {
        RedisServers servers = closeAfterTest(RedisServers.start(3));
        ChildJvmClient.start(jvm, List.of("-Dlease=PT3S"), String.join(",", servers.getAddresses()));
        waitUntil(() -> assertThat(jvm.readLog()).contains("locked on"));

        assertThat(ChildJvmClient.findLogLines(jvm.readLog()))
                .as(jvm::readLog)
                .filteredOn(line -> line.contains("Waiting"))
                .singleElement()
                .asString()
                .contains("INFO", "one lease", "new or restarted");
    }

    @Test
    void eachNewCauseOfANodesFailureIsLoggedOnceWithoutThePassword() {
        RedisServer server = closeAfterTest(RedisServer.start("--requirepass", "s3cr3t"));
        ChildJvmClient.start(jvm, List.of(), "redis://:s3cr3t@" + server.getAddress());
        waitUntil(() -> assertThat(jvm.readLog()).contains("locked on"));

        server.call(redis -> {
            redis.configSet("requirepass", "rotated");
            return redis.clientKill(new ClientKillParams().user("default"));
        });
        awaitFailedCalls("WRONGPASS");
        server.kill();
        awaitFailedCalls("Connection refused");

        assertThat(ChildJvmClient.findLogLines(jvm.readLog()))
                .satisfiesOnlyOnce(line -> assertThat(line).contains("WARN", server.getAddress(), "WRONGPASS"))
                .satisfiesOnlyOnce(
                        line -> assertThat(line).contains("WARN", server.getAddress(), "Connection refused"));
        assertThat(jvm.readLog()).doesNotContain("s3cr3t");
    }

    /** Four calls span several attempts to reconnect. */
    private void awaitFailedCalls(String cause) {
        waitUntil(() -> assertThat(jvm.readLog().lines())
                .filteredOn(line -> line.contains("LockUnavailableException") && line.contains(cause))
                .hasSizeGreaterThan(3));
    }
}
