package dev.redlock.spring.metrics;

import dev.redlock.LockInspector;
import dev.redlock.LockInspector.Node;
import dev.redlock.LockInspector.NodeState;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;

/** One client's state as meters. They are read at each scrape, and cost a lock call nothing. */
final class ClientMeters implements MeterBinder {
    private final Tags tags;
    private final LockInspector client;

    ClientMeters(String beanName, LockInspector client) {
        this.tags = Tags.of("client", beanName);
        this.client = client;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        registerGauge(
                registry,
                "redlock.available",
                "1 if a lock can be granted now",
                tags,
                inspector -> toGaugeValue(inspector.store().available()));
        registerGauge(registry, "redlock.leases.open", "Leases held now", tags, inspector ->
                (double) inspector.counts().held());
        registerGauge(registry, "redlock.waiters", "Callers waiting now", tags, inspector ->
                (double) inspector.counts().waiters());
        registerCounter(registry, "redlock.leases.lost", "Leases lost before they were closed", tags, inspector ->
                (double) inspector.counts().losses());
        registerCounter(registry, "redlock.renewals", "Lease renewals", tags, inspector ->
                (double) inspector.counts().renewals());

        List<Node> nodes = client.store().nodes();
        if (nodes.isEmpty()) {
            return;
        }
        registerGauge(
                registry,
                "redlock.spare.nodes",
                "How many more nodes may fail",
                tags,
                inspector -> inspector.store().spareNodes());
        registerCounter(registry, "redlock.second.rounds", "Acquires repeated with a higher token", tags, inspector ->
                (double) inspector.store().secondRounds());
        registerCounter(
                registry,
                "redlock.degraded.admissions",
                "Nodes admitted without a majority of voters",
                tags,
                inspector -> (double) inspector.store().degradedAdmissions());
        for (int index = 0; index < nodes.size(); index++) {
            bindNode(registry, index, tags.and("node", nodes.get(index).address()));
        }
    }

    private void bindNode(MeterRegistry registry, int index, Tags nodeTags) {
        for (NodeState state : NodeState.values()) {
            Tags stateTags = nodeTags.and("state", state.name().toLowerCase(Locale.ROOT));
            registerGauge(
                    registry,
                    "redlock.node.state",
                    "1 for the state that the node is in",
                    stateTags,
                    inspector -> toGaugeValue(getNode(inspector, index).state() == state));
        }
        registerGauge(
                registry,
                "redlock.node.evicting",
                "1 if the node's maxmemory-policy can evict locks",
                nodeTags,
                inspector -> toGaugeValue(getNode(inspector, index).evictionPolicy() != null));
        registerCounter(registry, "redlock.node.errors", "Failed calls and connections", nodeTags, inspector ->
                (double) getNode(inspector, index).errors());
        FunctionTimer.builder(
                        "redlock.node.calls",
                        client,
                        inspector -> getNode(inspector, index).calls(),
                        inspector ->
                                (double) getNode(inspector, index).callTime().toNanos(),
                        TimeUnit.NANOSECONDS)
                .description("Round trips to the node")
                .tags(nodeTags)
                .register(registry);
        TimeGauge.builder("redlock.node.clock.offset", client, TimeUnit.MILLISECONDS, inspector ->
                        (double) getNode(inspector, index).clockOffset().toMillis())
                .description("The node's wall clock minus this instance's")
                .tags(nodeTags)
                .register(registry);
    }

    private void registerGauge(
            MeterRegistry registry,
            String name,
            String description,
            Tags meterTags,
            ToDoubleFunction<LockInspector> value) {
        Gauge.builder(name, client, value)
                .description(description)
                .tags(meterTags)
                .register(registry);
    }

    private void registerCounter(
            MeterRegistry registry,
            String name,
            String description,
            Tags meterTags,
            ToDoubleFunction<LockInspector> value) {
        FunctionCounter.builder(name, client, value)
                .description(description)
                .tags(meterTags)
                .register(registry);
    }

    private static Node getNode(LockInspector client, int index) {
        return client.store().nodes().get(index);
    }

    private static double toGaugeValue(boolean value) {
        return value ? 1 : 0;
    }
}
