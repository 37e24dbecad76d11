package dev.redlock.store.etcd;

import static dev.redlock.store.etcd.EtcdKeys.toBytes;
import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static dev.redlock.testbed.TestConcurrency.result;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockUnavailableException;
import dev.redlock.spring.autoconfigure.RedlockAutoConfiguration;
import dev.redlock.store.common.SessionQueue;
import dev.redlock.store.common.SessionQueue.EntryId;
import dev.redlock.testbed.EtcdServer;
import dev.redlock.testbed.SelfSignedCertificate;
import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.KeyValue;
import io.etcd.jetcd.op.Op;
import io.etcd.jetcd.options.DeleteOption;
import io.etcd.jetcd.options.GetOption;
import io.etcd.jetcd.options.LeaseOption;
import io.etcd.jetcd.options.PutOption;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** The settings, through Spring, and what is particular to etcd. */
@Execution(ExecutionMode.CONCURRENT)
class EtcdLocksTest {
    private static final EtcdUnderTest ETCD = new EtcdUnderTest();

    private final ApplicationContextRunner application = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    RedlockAutoConfiguration.class, EtcdLocksAutoConfiguration.class, SslAutoConfiguration.class))
            .withPropertyValues("redlock.store=etcd", "redlock.lease=4s");

    @AfterAll
    static void stopServer() {
        ETCD.close();
    }

    private static Client createNamespacedClient(String namespace) {
        return Client.builder()
                .endpoints("http://" + ETCD.server.getAddress())
                .namespace(toBytes(namespace))
                .build();
    }

    @Test
    void thePropertiesSetTheEndpointsThePrefixAndTheLease() {
        application
                .withPropertyValues(
                        "redlock.etcd.endpoints=HTTP://" + ETCD.server.getAddress() + "/, ",
                        "redlock.key-prefix=lock:app:")
                .run(context -> {
                    try (Lease lease = context.getBean(LockClient.class)
                                    .lock("key")
                                    .acquire(TIMEOUT);
                            LockClient other = ETCD.connect()) {
                        assertThat(lease.remaining()).isLessThan(Duration.ofSeconds(4));
                        assertThat(other.lock("app:key").tryAcquire()).isEmpty();
                        assertThat(other.lock("key").tryAcquire()).isPresent();
                    }
                });
    }

    @Test
    void theApplicationsClientIsUsedAndLeftOpen() {
        Client jetcd = createNamespacedClient("own/");
        application.withBean(Client.class, () -> jetcd).run(context -> {
            LockClient client = context.getBean(LockClient.class);
            client.lock("key").acquire(TIMEOUT);
            assertThat(ETCD.listKeys("own/redlock/v1/")).hasSize(2);
            client.close();
            assertThat(ETCD.listKeys("own/")).containsExactly("own/redlock/v1/tokens");
            assertThat(result(jetcd.getKVClient().get(toBytes("redlock/v1/tokens")))
                            .getCount())
                    .isOne();
        });
    }

    @Test
    void aHolderWhoseKeyIsDeletedByAnOperatorLosesItsLease() {
        try (Client jetcd = createNamespacedClient("deleted/");
                LockClient client =
                        EtcdLocks.builder().client(jetcd).lease(ETCD.lease()).build()) {
            Lease lease = client.lock("key").acquire(TIMEOUT);
            result(jetcd.getKVClient()
                    .delete(
                            toBytes("redlock/"),
                            DeleteOption.builder().isPrefix(true).build()));
            awaitCondition().until(() -> !lease.isValid());
        }
    }

    @Test
    void aWriteThatIsAppliedAfterItsClaimHasEndedIsDeleted() throws Exception {
        try (Client jetcd = createNamespacedClient("late/");
                EtcdSessionQueue queue =
                        new EtcdSessionQueue(EtcdConnection.createBorrowed(jetcd), Duration.ofSeconds(60))) {
            long session = queue.sendHeartbeat().id();
            queue.addEntries(List.of(new EntryId("key", "live")), "text", List.of("key"));
            EntryId failed = new EntryId("key", "failed");
            assertThatThrownBy(() -> queue.addEntries(List.of(failed, failed), "text", List.of("key")))
                    .hasMessageContaining("duplicate");
            queue.removeEntries(List.of(failed));
            result(jetcd.getKVClient()
                    .put(
                            toBytes("redlock/v1/key/failed"),
                            toBytes("text"),
                            PutOption.builder().withLeaseId(session).build()));
            queue.sendHeartbeat();
            awaitCondition()
                    .untilAsserted(
                            () -> assertThat(ETCD.listKeys("late/")).containsExactly("late/redlock/v1/key/live"));
        }
    }

    @Test
    void aReservationIsWrittenOnlyWhileItsGrantExistsAndEndsWithItsLease() throws Exception {
        try (Client jetcd = createNamespacedClient("reserved/");
                EtcdSessionQueue queue = new EtcdSessionQueue(EtcdConnection.createBorrowed(jetcd), TIMEOUT)) {
            queue.sendHeartbeat();
            EntryId grant = new EntryId("key", "grant");
            List<EntryId> ids = List.of(new EntryId("key", "reservation"));
            assertThatThrownBy(() -> queue.addReservation(grant, ids, "text", Duration.ofHours(23)))
                    .hasMessageContaining("grant ended");
            assertThat(ETCD.listKeys("reserved/")).isEmpty();

            queue.addEntries(List.of(grant), "text", List.of("key"));
            SessionQueue.Reservation reservation = queue.addReservation(grant, ids, "text", Duration.ofHours(23));
            long leaseId = result(jetcd.getKVClient().get(EtcdKeys.getEntryKey(ids.getFirst())))
                    .getKvs()
                    .getFirst()
                    .getLease();
            reservation.cancel();

            assertThat(ETCD.listKeys("reserved/")).containsExactly("reserved/redlock/v1/key/grant");
            assertThat(result(jetcd.getLeaseClient().timeToLive(leaseId, LeaseOption.DEFAULT))
                            .getTTL())
                    .isNegative();
        }
    }

    @Test
    void aWaitThatHasEndedLeavesNoWatchStreamOnTheServer() {
        try (EtcdServer server = EtcdServer.start();
                LockClient holder =
                        EtcdLocks.builder().endpoints(server.getAddress()).build();
                LockClient waiter =
                        EtcdLocks.builder().endpoints(server.getAddress()).build()) {
            Lease held = holder.lock("key").acquire(TIMEOUT);
            Future<Lease> next = waiter.lock("key").acquireAsync(TIMEOUT).toCompletableFuture();
            awaitCondition().until(() -> hasWatchStreams(server, 1));
            held.close();
            result(next).close();
            awaitCondition().until(() -> hasWatchStreams(server, 0));
        }
    }

    private static boolean hasWatchStreams(EtcdServer server, int count) throws IOException {
        URL metrics = URI.create("http://" + server.getAddress() + "/metrics").toURL();
        try (InputStream page = metrics.openConnection(Proxy.NO_PROXY).getInputStream()) {
            return new String(page.readAllBytes(), UTF_8)
                    .contains("\netcd_debugging_mvcc_watch_stream_total " + count + "\n");
        }
    }

    @Test
    void callsShareARequestOnlyIfTheirKeysDiffer() {
        try (Client jetcd = createNamespacedClient("shared/")) {
            TransactionBatcher batcher = new TransactionBatcher(jetcd);
            List<CompletableFuture<TransactionBatcher.Result>> calls = new ArrayList<>();
            for (int call = 0; call < 200; call++) {
                String key = "key" + call % 10;
                ByteSequence entry = toBytes(key + "/" + call);
                calls.add(batcher.commit(
                        List.of(key),
                        List.of(Op.put(entry, toBytes(key), PutOption.DEFAULT), Op.get(entry, GetOption.DEFAULT))));
            }
            Set<Long> revisions = new HashSet<>();
            Set<String> revisionsOfKeys = new HashSet<>();
            for (int call = 0; call < 200; call++) {
                TransactionBatcher.Result result = result(calls.get(call));
                assertThat(result.keyValues())
                        .extracting(KeyValue::getKey)
                        .containsExactly(toBytes("key" + call % 10 + "/" + call));
                assertThat(result.keyValues().get(0).getCreateRevision()).isEqualTo(result.revision());
                revisions.add(result.revision());
                revisionsOfKeys.add(call % 10 + "@" + result.revision());
            }
            assertThat(revisions).hasSizeLessThan(200);
            assertThat(revisionsOfKeys).hasSize(200);
        }
    }

    @Test
    void anIpv6AddressIsAccepted() {
        String address = "[::ffff:127.0.0.1]:" + ETCD.server.getProcess().getPort();
        try (LockClient client = EtcdLocks.builder().endpoints(address).build()) {
            assertThat(client.lock("ipv6").tryAcquire()).isPresent();
        }
    }

    @Test
    void sslEnabledNeverFallsBackToPlainText() {
        application
                .withPropertyValues("redlock.etcd.endpoints=" + ETCD.server.getAddress(), "redlock.ssl.enabled=true")
                .run(context -> assertThatThrownBy(
                                context.getBean(LockClient.class).lock("plain")::tryAcquire)
                        .isInstanceOf(LockUnavailableException.class));
    }

    @Test
    void aBundleThatRestrictsProtocolsIsRefused() {
        application
                .withPropertyValues(
                        "redlock.etcd.endpoints=" + ETCD.server.getAddress(),
                        "redlock.ssl.bundle=locks",
                        "spring.ssl.bundle.jks.locks.options.enabled-protocols=TLSv1.3")
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("without 'options'"));
    }

    @Test
    void mutualTlsWorksAndChecksTheServer() throws Exception {
        try (SelfSignedCertificate certificate = new SelfSignedCertificate("ip:127.0.0.1")) {
            String pem = certificate.getPemFile().toString();
            // etcd accepts no key in its list of authorities.
            String authority = Files.writeString(
                            certificate.getPemFile().resolveSibling("ca.pem"),
                            Files.readString(certificate.getPemFile()).replaceFirst("(?s)-+BEGIN PRIVATE.*", ""))
                    .toString();
            try (EtcdServer server = EtcdServer.start(
                    "--cert-file", pem, "--key-file", pem, "--trusted-ca-file", authority, "--client-cert-auth")) {
                String bundle = "spring.ssl.bundle.pem.locks.";
                application
                        .withPropertyValues(
                                "redlock.etcd.endpoints=https://" + server.getAddress(),
                                "redlock.ssl.bundle=locks",
                                bundle + "keystore.certificate=file:" + pem,
                                bundle + "keystore.private-key=file:" + pem,
                                bundle + "truststore.certificate=file:" + pem)
                        .run(context -> assertThat(context.getBean(LockClient.class)
                                        .lock("key")
                                        .acquire(Duration.ofSeconds(20)))
                                .matches(Lease::isValid));

                assertHandshakeFails(
                        "certification path", EtcdLocks.builder().endpoints("https://" + server.getAddress()));
                assertHandshakeFails(
                        "localhost",
                        EtcdLocks.builder()
                                .endpoints("localhost:" + server.getProcess().getPort())
                                .sslContext(certificate.createSslContext(true)));
            }
        }
    }

    private static void assertHandshakeFails(String reason, EtcdLocks builder) {
        try (LockClient client = builder.build()) {
            assertThatThrownBy(client.lock("key")::tryAcquire)
                    .isInstanceOf(LockUnavailableException.class)
                    .hasMessageContaining(reason);
        }
    }

    @Test
    void wrongSettingsNameTheFix() {
        application.run(context -> assertThat(context).getFailure().hasStackTraceContaining("redlock.etcd.endpoints"));
        assertThatIllegalArgumentException()
                .isThrownBy(EtcdLocks.builder().endpoints("https://127.0.0.1", "http://127.0.0.1")::build)
                .withMessageContaining("https:// for all");
    }
}
