package dev.redlock.internal.client;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.result;
import static dev.redlock.testbed.TestConcurrency.runInThread;
import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.Redlock;
import dev.redlock.testbed.JvmCommand;
import dev.redlock.testbed.RedisServers;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A stack overflow on an application thread fails only that thread, and leaks no lease. */
@Execution(ExecutionMode.CONCURRENT)
class StackOverflowTest {
    private static final int SMALL_STACK_BYTES = 256 * 1024;

    @ParameterizedTest
    @ValueSource(strings = {"platform", "virtual"})
    void overflowAtAnyDepthOfAnyCallLeavesTheClientWorking(String threadKind) throws IOException {
        List<String> options = List.of("-Xss512k", "-XX:+UseSerialGC", "-XX:MaxJavaStackTraceDepth=100");
        Process jvm = new ProcessBuilder(JvmCommand.build(options, StackOverflowSweep.class, List.of(threadKind)))
                .redirectErrorStream(true)
                .start();
        try {
            byte[] output = runInThread(jvm.getInputStream()::readAllBytes).result();
            assertThat(new String(output, StandardCharsets.UTF_8)).contains(StackOverflowSweep.PASSED);
        } finally {
            jvm.destroyForcibly();
        }
    }

    @Test
    void unboundedRecursionThatLocksAtEachLevelFailsOnlyItsThread() {
        try (RedisServers servers = RedisServers.start(1);
                LockClient client = Redlock.builder()
                        .nodes(servers.getAddresses())
                        .skipRecoveryWait(true)
                        .build();
                Lease unrelatedLease = client.lock("unrelated").acquire(TIMEOUT)) {
            FutureTask<Long> recursion = new FutureTask<>(() -> lockRecursively(client, 0));
            Thread.ofPlatform().daemon().stackSize(SMALL_STACK_BYTES).start(recursion);

            assertThatThrownBy(() -> result(recursion)).hasRootCauseInstanceOf(StackOverflowError.class);

            waitUntil(() -> assertThat(client.inspector().counts().held()).isEqualTo(1));
            assertThat(result(client.lock("level:0").acquireAsync(TIMEOUT)).isValid())
                    .isTrue();
            long renewalCount = client.inspector().counts().renewals();
            waitUntil(() -> assertThat(client.inspector().counts().renewals()).isGreaterThan(renewalCount));
            assertThat(unrelatedLease.isValid()).isTrue();
        }
    }

    @SuppressWarnings("InfiniteRecursion")
    private static long lockRecursively(LockClient client, int level) {
        try (Lease lease = client.lock("level:" + level).acquire(TIMEOUT)) {
            return Math.max(lease.fencingToken(), lockRecursively(client, level + 1));
        }
    }
}
