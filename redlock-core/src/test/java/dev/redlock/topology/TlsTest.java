package dev.redlock.topology;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.Redlock;
import dev.redlock.fixture.ChildJvmClient;
import dev.redlock.fixture.RedisTestSupport;
import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.ReservedPort;
import dev.redlock.testbed.SelfSignedCertificate;
import dev.redlock.testbed.Sentinel;
import dev.redlock.testbed.ServerProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

class TlsTest extends RedisTestSupport {
    @AutoClose
    private static SelfSignedCertificate certificate;

    private final int port = closeAfterTest(ReservedPort.reserve()).getNumber();
    private final String hostAndPort = "localhost:" + port;

    @BeforeAll
    static void createCertificate() throws Exception {
        certificate = new SelfSignedCertificate("dns:localhost");
    }

    @Test
    void onlyATrustedCertificateForTheRightHostIsAccepted() throws Exception {
        closeAfterTest(RedisServer.start(certificate.buildRedisArguments(port, "--tls-auth-clients", "no")));

        assertCanLock(createBuilder("rediss://" + hostAndPort).sslContext(certificate.createSslContext(false)));
        assertCanLock(createBuilder(hostAndPort).sslContext(certificate.createSslContext(false)));
        assertStartupFails(
                createBuilder("rediss://127.0.0.1:" + port).sslContext(certificate.createSslContext(false)),
                "No subject alternative names matching");
        assertStartupFails(createBuilder("REDISS://" + hostAndPort), "certification path");
    }

    @Test
    void mutualTlsNeedsTheClientsCertificate() throws Exception {
        RedisServer server = closeAfterTest(RedisServer.start(certificate.buildRedisArguments(port)));

        // With TLS 1.3 the server's alert can be lost to its reset of the connection, which looks like an outage.
        LockClient anonymous = closeAfterTest(createBuilder(hostAndPort)
                .sslContext(certificate.createSslContext(false))
                .buildWithoutWaiting());
        assertThatThrownBy(anonymous.lock(KEY)::tryAcquire).hasMessageContaining(hostAndPort);
        Redlock.Builder builder = createBuilder(hostAndPort).sslContext(certificate.createSslContext(true));
        Lease holder = acquire(connect(builder));
        LockClient contender = connect(builder);
        Future<Lease> waiting = contender.lock(KEY).acquireAsync(TIMEOUT);
        waitUntil(() ->
                assertThat(server.<List<String>>call(Jedis::pubsubChannels)).hasSize(1));
        holder.close();
        assertThat(waiting.get().fencingToken()).isGreaterThan(holder.fencingToken());
    }

    @Test
    void theSchemeAloneUsesTheJvmsTrustAndVerifiesTheHost() throws Exception {
        closeAfterTest(RedisServer.start(certificate.buildRedisArguments(port, "--tls-auth-clients", "no")));
        ServerProcess jvm = closeAfterTest(new ServerProcess("client"));
        Path hosts = Files.writeString(jvm.getDirectory().resolve("hosts"), "127.0.0.1 localhost lock_node\n");

        ChildJvmClient.start(
                jvm,
                List.of(
                        "-Djdk.net.hosts.file=" + hosts,
                        "-Djavax.net.ssl.trustStore=" + certificate.getKeyStoreFile(),
                        "-Djavax.net.ssl.trustStorePassword=" + SelfSignedCertificate.STORE_PASSWORD),
                "rediss://" + hostAndPort,
                "rediss://127.0.0.1:" + port,
                "rediss://lock_node:" + port);

        waitUntil(() -> assertThat(jvm.readLog())
                .contains(
                        "locked on " + hostAndPort, "No subject alternative names matching", "name with an underscore")
                .doesNotContain("locked on 127.0.0.1", "locked on lock_node"));
    }

    @Test
    void aSentinelAndThePrimaryThatItNamesAreBothVerified() throws Exception {
        closeAfterTest(RedisServer.start(certificate.buildRedisArguments(port)));
        int sentinelPort = closeAfterTest(ReservedPort.reserve()).getNumber();
        closeAfterTest(Sentinel.start(
                "tls-port " + sentinelPort,
                "tls-cert-file " + certificate.getPemFile(),
                "tls-key-file " + certificate.getPemFile(),
                "tls-ca-cert-file " + certificate.getPemFile(),
                "tls-replication yes",
                "sentinel resolve-hostnames yes",
                "sentinel announce-hostnames yes",
                "sentinel monitor by-name localhost " + port + " 9",
                "sentinel monitor by-number 127.0.0.1 " + port + " 9"));
        Redlock.Builder builder = createBuilder("localhost:" + sentinelPort)
                .sslContext(certificate.createSslContext(true))
                .replicaAcks(0);

        assertCanLock(builder.sentinelMaster("by-name"));
        assertStartupFails(
                createBuilder("rediss://localhost:" + sentinelPort).sentinelMaster("by-name"), "certification path");
        assertStartupFails(builder.sentinelMaster("by-number"), "primary 127.0.0.1:" + port + ": No subject");
        assertStartupFails(builder.nodes("127.0.0.1:" + sentinelPort), sentinelPort + ": No subject");
    }

    @Test
    void aClusterIsReachedOverTls() throws Exception {
        closeAfterTest(
                ClusterTest.startSingleNodeCluster(certificate.buildRedisArguments(port, "--tls-cluster", "yes")));

        assertCanLock(
                createBuilder(hostAndPort).cluster(true).replicaAcks(0).sslContext(certificate.createSslContext(true)));
    }
}
