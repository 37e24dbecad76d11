package dev.redlock.store.etcd;

import static dev.redlock.store.etcd.EtcdKeys.toBytes;
import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.assertRemainsTrue;
import static dev.redlock.testbed.TestConcurrency.result;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.spring.autoconfigure.RedlockAutoConfiguration;
import dev.redlock.testbed.EtcdServer;
import io.etcd.jetcd.Auth;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.api.AuthenticateResponse;
import io.etcd.jetcd.auth.Permission;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.ForwardingClientCallListener.SimpleForwardingClientCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** A server whose JWT tokens expire after two seconds. */
@Execution(ExecutionMode.CONCURRENT)
class EtcdAuthenticationTest {
    private static EtcdServer server;

    @BeforeAll
    static void startServer(@TempDir Path directory) throws IOException {
        Path signingKey = Files.writeString(directory.resolve("jwt.key"), "signing key");
        server =
                EtcdServer.start("--bcrypt-cost=4", "--auth-token=jwt,sign-method=HS256,ttl=2s,priv-key=" + signingKey);
        try (Client admin =
                Client.builder().endpoints("http://" + server.getAddress()).build()) {
            Auth auth = admin.getAuthClient();
            for (String name : List.of("root", "shop", "guest")) {
                result(auth.userAdd(toBytes(name), toBytes("secret")));
                result(auth.roleAdd(toBytes(name)));
                result(auth.userGrantRole(toBytes(name), toBytes(name)));
            }
            result(auth.roleGrantPermission(
                    toBytes("shop"), toBytes("redlock/"), toBytes("redlock0"), Permission.Type.READWRITE));
            result(auth.authEnable());
        }
    }

    @AfterAll
    static void stopServer() {
        server.close();
    }

    @Test
    void aUserNeedsOnlyThePrefix() {
        new ApplicationContextRunner()
                .withConfiguration(
                        AutoConfigurations.of(RedlockAutoConfiguration.class, EtcdLocksAutoConfiguration.class))
                .withPropertyValues(
                        "redlock.store=etcd",
                        "redlock.etcd.endpoints=" + server.getAddress(),
                        "redlock.username=shop",
                        "redlock.password=secret")
                .run(context -> {
                    LockClient client = context.getBean(LockClient.class);
                    try (Lease lease = client.lock("key")
                            .holdAtLeast(Duration.ofSeconds(1))
                            .acquire(TIMEOUT)) {
                        assertRemainsTrue(Duration.ofMillis(10_500), lease::isValid);
                    }
                    assertThat(client.lock("key").tryAcquire()).isPresent();
                });
    }

    @Test
    void rejectedCredentialsFailTheStart() {
        assertStartFails(createBuilder().credentials("shop", "guess"), "authentication failed");
        assertStartFails(createBuilder().credentials("guest", "secret"), "permission denied");
        assertStartFails(createBuilder(), "user name is empty");
    }

    @Test
    void anIdleClientStaysAvailableWhenTheServerRejectsKeepAlivesWithAnExpiredToken() {
        KeepAliveTokenCheck tokenCheck = new KeepAliveTokenCheck();
        try (Client jetcd = Client.builder()
                        .endpoints("http://" + server.getAddress())
                        .user(toBytes("shop"))
                        .password(toBytes("secret"))
                        .interceptor(tokenCheck)
                        .build();
                LockClient client = EtcdLocks.builder().client(jetcd).build()) {
            assertRemainsTrue(
                    Duration.ofMillis(10_500), () -> client.inspector().store().available());
            assertThat(tokenCheck.rejectionCount).hasPositiveValue();
            assertThat(client.lock("idle").tryAcquire()).isPresent();
        }
    }

    private static EtcdLocks createBuilder() {
        return EtcdLocks.builder().endpoints(server.getAddress());
    }

    private static void assertStartFails(EtcdLocks builder, String expectedCause) {
        assertThatIllegalArgumentException()
                .isThrownBy(builder::build)
                .withMessageContainingAll(expectedCause, "redlock.password")
                .withMessageNotContainingAny("guess", "secret");
    }

    /** Simulates etcd 3.5.28 and 3.6.9, which also check the token of a keep-alive. */
    private static final class KeepAliveTokenCheck implements ClientInterceptor {
        final AtomicInteger rejectionCount = new AtomicInteger();
        private volatile long tokenExpiryEpochSecond = Long.MAX_VALUE;

        @Override
        public <Q, R> ClientCall<Q, R> interceptCall(MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
            boolean rejected = method.getFullMethodName().endsWith("/LeaseKeepAlive")
                    && Instant.now().getEpochSecond() > tokenExpiryEpochSecond;
            return new SimpleForwardingClientCall<>(next.newCall(method, options)) {
                @Override
                public void start(Listener<R> listener, Metadata headers) {
                    super.start(rejected ? createRejectingListener(listener) : createTokenListener(listener), headers);
                }

                @Override
                public void sendMessage(Q message) {
                    if (rejected) {
                        rejectionCount.incrementAndGet();
                        cancel("rejected", null);
                    } else {
                        super.sendMessage(message);
                    }
                }

                @Override
                public void halfClose() {
                    if (!rejected) {
                        super.halfClose();
                    }
                }
            };
        }

        private static <R> ClientCall.Listener<R> createRejectingListener(ClientCall.Listener<R> listener) {
            return new SimpleForwardingClientCallListener<>(listener) {
                @Override
                public void onClose(Status status, Metadata trailers) {
                    super.onClose(Status.UNAUTHENTICATED.withDescription("etcdserver: invalid auth token"), trailers);
                }
            };
        }

        private <R> ClientCall.Listener<R> createTokenListener(ClientCall.Listener<R> listener) {
            return new SimpleForwardingClientCallListener<>(listener) {
                @Override
                public void onMessage(R message) {
                    if (message instanceof AuthenticateResponse response) {
                        String claims = new String(
                                Base64.getUrlDecoder()
                                        .decode(response.getToken().split("\\.", -1)[1]),
                                UTF_8);
                        tokenExpiryEpochSecond = Long.parseLong(claims.replaceFirst(".*\"exp\":(\\d+).*", "$1"));
                    }
                    super.onMessage(message);
                }
            };
        }
    }
}
