package dev.redlock.chaos.systems;

import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.Replication;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * A primary and two replicas. They count as one server, because a fault selects its target by role. Each fault costs the
 * primary its role or its data, and is healed once the servers agree again.
 */
abstract class FailoverDeployment implements Deployment {

    abstract RedisServer getPrimary();

    /** The primary and its replicas. */
    abstract List<RedisServer> getGroup();

    abstract void awaitSettled();

    /** The faults that only this topology has. */
    abstract List<Fault> getTopologyFaults();

    /** Injects a fault into servers by their role, and returns its recovery action. */
    interface RoleInjector {
        Runnable inject(RedisServer primary, List<RedisServer> replicas, Random random) throws InterruptedException;
    }

    @Override
    public int getServerCount() {
        return 1;
    }

    @Override
    public List<Fault> getFaults() {
        List<Fault> faults = new ArrayList<>(getTopologyFaults());
        faults.add(createFault("primary killed", (primary, replicas, random) -> kill(primary, replicas)));
        faults.add(createFault("primary frozen", (primary, replicas, random) -> {
            primary.freeze();
            return () -> {
                Replication.awaitPromotion(replicas);
                primary.thaw();
            };
        }));
        faults.add(createFault("primary restarted empty", (primary, replicas, random) -> {
            primary.restartEmpty();
            return Fault.NO_RECOVERY;
        }));
        faults.add(createFault("primary killed, replicas behind", (primary, replicas, random) -> {
            replicas.forEach(RedisServer::freeze);
            Thread.sleep(random.nextInt(400));
            Runnable recoveryAction = kill(primary, replicas);
            replicas.forEach(RedisServer::thaw);
            return recoveryAction;
        }));
        return faults;
    }

    Fault createFault(String name, RoleInjector injector) {
        return Fault.onServers(name, 1, context -> {
            awaitSettled();
            RedisServer primary = getPrimary();
            List<RedisServer> replicas = new ArrayList<>(getGroup());
            replicas.remove(primary);
            Runnable recoveryAction = injector.inject(primary, replicas, context.random());
            return () -> {
                recoveryAction.run();
                awaitSettled();
            };
        });
    }

    static Runnable kill(RedisServer primary, List<RedisServer> replicas) {
        primary.kill();
        return () -> {
            Replication.awaitPromotion(replicas);
            primary.restartEmpty();
        };
    }
}
