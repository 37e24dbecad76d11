package dev.redlock.spring.metrics;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.redlock.Lease;
import dev.redlock.LockBusyException;
import dev.redlock.LockClient;
import dev.redlock.LockLostException;
import dev.redlock.Redlock;
import dev.redlock.spring.CurrentLease;
import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.autoconfigure.DistributedLockAutoConfiguration;
import dev.redlock.spring.autoconfigure.RedlockAutoConfiguration;
import dev.redlock.testbed.RedisServers;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class MetricsTest {
    private static final Duration WAIT = Duration.ofSeconds(10);

    private final MeterRegistry meters = new SimpleMeterRegistry();
    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    RedlockAutoConfiguration.class,
                    DistributedLockAutoConfiguration.class,
                    RedlockMetricsAutoConfiguration.class))
            .withPropertyValues("redlock.store=memory");

    public static class Orders {
        @DistributedLock(name = "order", key = "#id", waitTime = "50ms")
        public void update(int id, Runnable work) {
            work.run();
        }

        @DistributedLock(name = "slow", holdAtMost = "50ms", interruptOnLoss = false)
        public void overrun() {
            Lease lease = CurrentLease.get();
            await().until(() -> !lease.isValid());
        }
    }

    @Test
    void timesWaitsAndHoldsByNameAndNeverByKey() {
        runner.withBean(Orders.class)
                .withBean(MeterRegistry.class, () -> meters)
                .run(context -> {
                    Orders orders = context.getBean(Orders.class);
                    for (int id = 0; id < 20; id++) {
                        orders.update(id, () -> {});
                    }
                    context.getBean(LockClient.class).lock("order:7").acquire(WAIT);
                    assertThatThrownBy(() -> orders.update(7, () -> {})).isInstanceOf(LockBusyException.class);
                    assertThatThrownBy(orders::overrun).isInstanceOf(LockLostException.class);

                    assertThat(timer("redlock.acquire", "name", "order", "outcome", "acquired")
                                    .count())
                            .isEqualTo(20);
                    assertThat(timer("redlock.acquire", "name", "order", "outcome", "busy")
                                    .totalTime(MILLISECONDS))
                            .isGreaterThan(40);
                    assertThat(timer("redlock.held", "name", "order").count()).isEqualTo(20);
                    assertThat(timer("redlock.held", "name", "slow").totalTime(MILLISECONDS))
                            .isPositive();
                    assertThat(meters.get("redlock.lost")
                                    .tag("name", "order")
                                    .counter()
                                    .count())
                            .isZero();
                    assertThat(meters.get("redlock.lost")
                                    .tag("name", "slow")
                                    .counter()
                                    .count())
                            .isOne();
                    assertThat(meters.getMeters())
                            .extracting(meter -> meter.getId().getTag("name"))
                            .containsOnly("order", "slow");
                });
    }

    @Test
    void putsTheWaitAndTheHoldInTheCallersTrace() {
        List<String> spans = new CopyOnWriteArrayList<>();
        ObservationRegistry observations = ObservationRegistry.create();
        observations.observationConfig().observationHandler(new ObservationHandler<>() {
            @Override
            public boolean supportsContext(Observation.Context context) {
                return context.getParentObservation() != null
                        || context.getName().startsWith("redlock");
            }

            @Override
            public void onStop(Observation.Context context) {
                spans.add(context.getParentObservation().getContextView().getName() + " > " + context.getName()
                        + context.getLowCardinalityKeyValues().stream()
                                .map(tag -> " " + tag.getValue())
                                .reduce("", String::concat)
                        + (context.getError() == null ? "" : " failed"));
            }
        });
        runner.withBean(Orders.class)
                .withBean(ObservationRegistry.class, () -> observations)
                .run(context -> {
                    Orders orders = context.getBean(Orders.class);
                    orders.update(1, () -> {});
                    context.getBean(LockClient.class).lock("order:2").acquire(WAIT);

                    Observation.createNotStarted("request", observations).observe(() -> {
                        orders.update(
                                1,
                                () -> Observation.start("query", observations).stop());
                        assertThatThrownBy(() -> orders.update(2, () -> {})).isInstanceOf(LockBusyException.class);
                    });

                    assertThat(spans)
                            .containsExactly(
                                    "request > redlock.span.wait order acquired",
                                    "redlock.span.hold > query",
                                    "request > redlock.span.hold order released",
                                    "request > redlock.span.wait order busy failed");
                });
    }

    @Test
    void reportsEachClientAndEachNode() {
        try (RedisServers servers = RedisServers.start(3)) {
            runner.withBean("local", LockClient.class, Redlock::inMemory)
                    .withBean(
                            "remote",
                            LockClient.class,
                            () -> Redlock.builder()
                                    .skipRecoveryWait(true)
                                    .nodes(servers.getAddresses())
                                    .lease(Duration.ofSeconds(2))
                                    .build())
                    .run(context -> {
                        context.getBean(MeterBinder.class).bindTo(meters);
                        LockClient remote = context.getBean("remote", LockClient.class);
                        remote.lock("a").acquire(WAIT);
                        var waiter = remote.lock("a").acquireAsync(Duration.ofMinutes(1));
                        servers.get(2).kill();

                        await().untilAsserted(() -> {
                            assertThat(gauge("redlock.leases.open", "client", "local"))
                                    .isZero();
                            assertThat(gauge("redlock.leases.open", "client", "remote"))
                                    .isOne();
                            assertThat(gauge("redlock.waiters", "client", "remote"))
                                    .isOne();
                            assertThat(gauge("redlock.available", "client", "remote"))
                                    .isOne();
                            assertThat(gauge("redlock.spare.nodes", "client", "remote"))
                                    .isZero();
                            String up = servers.get(0).getAddress();
                            String down = servers.get(2).getAddress();
                            assertThat(gauge("redlock.node.state", "node", up, "state", "voter"))
                                    .isOne();
                            assertThat(gauge("redlock.node.state", "node", down, "state", "voter"))
                                    .isZero();
                            assertThat(gauge("redlock.node.state", "node", down, "state", "down"))
                                    .isOne();
                            assertThat(meters.get("redlock.node.calls")
                                            .tag("node", up)
                                            .functionTimer()
                                            .mean(MILLISECONDS))
                                    .isPositive();
                            assertThat(meters.get("redlock.node.errors")
                                            .tag("node", down)
                                            .functionCounter()
                                            .count())
                                    .isPositive();
                            assertThat(meters.get("redlock.renewals")
                                            .tag("client", "remote")
                                            .functionCounter()
                                            .count())
                                    .isPositive();
                        });
                        waiter.cancel(false);
                    });
        }
    }

    @Test
    void locksWithoutMicrometerCore() {
        runner.withBean(Orders.class)
                .withClassLoader(new FilteredClassLoader("io.micrometer.core"))
                .run(context -> {
                    assertThat(context).doesNotHaveBean("redlockClientMeters");
                    context.getBean(Orders.class)
                            .update(
                                    1,
                                    () -> assertThat(CurrentLease.get().isValid())
                                            .isTrue());
                });
    }

    private Timer timer(String name, String... tags) {
        return meters.get(name).tags(tags).timer();
    }

    private double gauge(String name, String... tags) {
        return meters.get(name).tags(tags).gauge().value();
    }
}
