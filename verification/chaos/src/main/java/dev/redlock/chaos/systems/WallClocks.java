package dev.redlock.chaos.systems;

import dev.redlock.testbed.FakeClock;
import dev.redlock.testbed.RedisServers;
import dev.redlock.testbed.ServerProcess;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The wall clocks of the servers and the one that all clients share, and their faults. */
final class WallClocks implements AutoCloseable {
    private static final Duration FORWARD_STEP = Duration.ofSeconds(31);
    private static final Duration BACKWARD_STEP = Duration.ofHours(-1);

    private final ServerProcess scratch = new ServerProcess("clock");
    private final FakeClock clientClock = new FakeClock(scratch.getDirectory());
    private final List<Consumer<Duration>> serverClocks;

    WallClocks(List<Consumer<Duration>> serverClocks) {
        this.serverClocks = serverClocks;
    }

    static WallClocks createForRedis(RedisServers servers) {
        return new WallClocks(servers.getAll().stream()
                .<Consumer<Duration>>map(server -> server::stepClock)
                .toList());
    }

    Map<String, String> getClientEnvironment() {
        return clientClock.getJvmEnvironment();
    }

    /**
     * Steps all clocks at once. The forward step is permanent: on Redis, tokens may fall at a later data loss if most
     * clocks have been ahead.
     */
    List<Fault> createFleetWideFaults() {
        return List.of(
                Fault.onServers("all clocks +31 s", serverClocks.size(), context -> {
                    stepAll(context, FORWARD_STEP);
                    return Fault.NO_RECOVERY;
                }),
                Fault.onServers("all clocks -1 h", serverClocks.size(), context -> {
                    stepAll(context, BACKWARD_STEP);
                    return () -> stepAll(context, BACKWARD_STEP.negated());
                }));
    }

    /** Steps the clocks of some servers, and later back again. */
    List<Fault> createServerFaults(int serverCount) {
        return List.of(
                createServerFault("clock +31 s", serverCount, FORWARD_STEP),
                createServerFault("clock -1 h", serverCount, BACKWARD_STEP));
    }

    /** Like {@link #createServerFaults}, but all other clocks catch up with the forward step, for the same reason. */
    List<Fault> createMajorityFaults(int serverCount) {
        Fault forward = Fault.onServers("clock +31 s", serverCount, context -> {
            stepServers(context, context.serverIndexes(), FORWARD_STEP);
            List<Integer> others = new ArrayList<>(getServerIndexes());
            others.removeAll(context.serverIndexes());
            return () -> {
                clientClock.step(FORWARD_STEP);
                stepServers(context, others, FORWARD_STEP);
            };
        });
        return List.of(forward, createServerFault("clock -1 h", serverCount, BACKWARD_STEP));
    }

    @Override
    public void close() {
        scratch.close();
    }

    private Fault createServerFault(String name, int serverCount, Duration step) {
        return Fault.onServers(name, serverCount, context -> {
            stepServers(context, context.serverIndexes(), step);
            return () -> stepServers(context, context.serverIndexes(), step.negated());
        });
    }

    private void stepAll(FaultContext context, Duration step) {
        clientClock.step(step);
        stepServers(context, getServerIndexes(), step);
    }

    private void stepServers(FaultContext context, List<Integer> serverIndexes, Duration step) {
        for (int index : serverIndexes) {
            context.stepServerClocks(step, serverClocks.get(index));
        }
    }

    private List<Integer> getServerIndexes() {
        return IntStream.range(0, serverClocks.size()).boxed().toList();
    }
}
