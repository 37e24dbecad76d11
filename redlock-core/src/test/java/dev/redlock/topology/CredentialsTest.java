package dev.redlock.topology;

import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.fixture.ChildJvmClient;
import dev.redlock.fixture.RedisTestSupport;
import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.RedisServers;
import dev.redlock.testbed.ReservedPort;
import dev.redlock.testbed.ServerProcess;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

class CredentialsTest extends RedisTestSupport {
    private static final String SPECIAL_CHARACTERS = "p@ss:w/o#r?d, %41+\"'\\ &=;[é€😀]\t\r\n ";

    @Test
    void eachNodeUsesItsOwnCredentialsOrTheSharedOnes() {
        RedisServers servers = closeAfterTest(RedisServers.start(4));
        String user = "ap@p:é/1";
        createOnlyUser(servers.get(0), "shared", SPECIAL_CHARACTERS);
        createOnlyUser(servers.get(1), user, SPECIAL_CHARACTERS + "1");
        createOnlyUser(servers.get(2), "raw", "a@b#c/d?e:f,g h%");
        createOnlyUser(servers.get(3), "shared", "own");

        awaitAllVoters(connect(createBuilder(String.join(
                        ",",
                        servers.get(0).getAddress(),
                        "redis://" + encodeForUrl(user) + ":" + encodeForUrl(SPECIAL_CHARACTERS + "1") + "@"
                                + servers.get(1).getAddress(),
                        "redis://raw:a@b#c/d?e:f,g h%@" + servers.get(2).getAddress(),
                        "redis://:own@" + servers.get(3).getAddress()))
                .username("shared")
                .password(SPECIAL_CHARACTERS)));
    }

    @Test
    void aPlainPasswordWorksSharedOrInTheAddress() {
        RedisServer server = closeAfterTest(RedisServer.start());
        server.call(redis -> redis.configSet("requirepass", SPECIAL_CHARACTERS));

        assertCanLock(createBuilder(server.getAddress()).password(SPECIAL_CHARACTERS));
        assertCanLock(createBuilder("redis://" + encodeForUrl(SPECIAL_CHARACTERS) + "@" + server.getAddress())
                .password("wrong"));
        assertStartupFails(createBuilder(server.getAddress()), "NOAUTH");
        // Masking this word in the server's fixed message would reveal the password.
        assertStartupFails(createBuilder(server.getAddress()).password("password"), "WRONGPASS")
                .withMessageNotContaining("***");
    }

    @Test
    void aUserWithoutAPasswordIsNotReplacedByTheDefaultUser() {
        RedisServer server = closeAfterTest(RedisServer.start());
        server.call(redis -> redis.aclSetUser("open", "on", "nopass", "~*", "&*", "+@all"));

        acquire(connect(createBuilder(server.getAddress()).username("open")));
        assertThat(server.<String>call(Jedis::clientList)).contains("user=open");
        assertStartupFails(createBuilder(server.getAddress()).username("nobody"), "WRONGPASS");
    }

    @Test
    void noPasswordReachesALogAnExceptionOrTheInspector() {
        RedisServer withPassword = closeAfterTest(RedisServer.start("--requirepass", "other"));
        RedisServer withoutPassword = closeAfterTest(RedisServer.start());
        // Redis quotes the arguments of a command that it does not know, up to 128 characters.
        ServerProcess quoting = closeAfterTest(new ServerProcess("quoting"));
        List<String> command = new ArrayList<>(List.of(System.getProperty("redis.server", "redis-server")));
        command.addAll(List.of("--bind", ReservedPort.HOST, "--port", "" + quoting.getPort()));
        command.addAll(List.of("--rename-command", "AUTH", "", "--rename-command", "HELLO", ""));
        quoting.start(command);
        quoting.awaitReady(() -> quoting.readLog().contains("Ready to accept"));
        String secret = "s3cr3t".repeat(40);
        ServerProcess jvm = closeAfterTest(new ServerProcess("client"));

        ChildJvmClient.start(
                jvm,
                List.of(),
                "redis://app:" + secret + "@" + withPassword.getAddress(),
                "redis://:" + secret + "@" + withoutPassword.getAddress(),
                "redis://:" + secret + "@" + quoting.getAddress(),
                "redis://app:" + secret + "@" + quoting.getAddress(),
                "redis://app:" + secret + "@"
                        + closeAfterTest(ReservedPort.reserve()).getAddress());

        waitUntil(() ->
                assertThat(jvm.readLog().split("LockUnavailableException", -1)).hasSizeGreaterThan(2));
        assertThat(jvm.readLog())
                .contains("IllegalArgumentException", "WRONGPASS", "unknown command", "Connection refused")
                .doesNotContain("s3cr3t");
    }

    private static void createOnlyUser(RedisServer server, String user, String password) {
        server.call(redis -> {
            redis.aclSetUser(user, "on", ">" + password, "~*", "&*", "+@all");
            return redis.aclSetUser("default", "off");
        });
    }

    private static String encodeForUrl(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
    }
}
