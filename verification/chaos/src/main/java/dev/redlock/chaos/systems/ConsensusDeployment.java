package dev.redlock.chaos.systems;

import dev.redlock.testbed.ClusterMember;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** A consensus store of three. One member has a fault at a time. It is selected by its role, whatever index the timeline shows. */
final class ConsensusDeployment implements Deployment {
    private final List<? extends ClusterMember> members;
    private final boolean freezesLeader;
    private final Network network;

    ConsensusDeployment(List<? extends ClusterMember> members, boolean freezesLeader, int clientCount, Duration lease) {
        this.freezesLeader = freezesLeader;
        this.members = members;
        network = new Network(
                clientCount,
                members.stream().map(member -> member.getProcess().getPort()).toList(),
                lease);
    }

    @Override
    public ClientSettings getClientSettings(int clientIndex) {
        return new ClientSettings(network.getAddresses(clientIndex));
    }

    @Override
    public int getServerCount() {
        return members.size();
    }

    @Override
    public List<Fault> getFaults() {
        List<Fault> faults = new ArrayList<>(network.getFaults());
        faults.add(createFault("leader killed", ClusterMember::isLeader, ConsensusDeployment::kill));
        faults.add(createFault("follower killed", member -> !member.isLeader(), ConsensusDeployment::kill));
        faults.add(createFault("follower frozen", member -> !member.isLeader(), ConsensusDeployment::freeze));
        if (freezesLeader) {
            faults.add(createFault("leader frozen", ClusterMember::isLeader, ConsensusDeployment::freeze));
        }
        return faults;
    }

    @Override
    public void close() {
        network.close();
        members.forEach(ClusterMember::close);
    }

    private Fault createFault(String name, Predicate<ClusterMember> role, Function<ClusterMember, Runnable> injector) {
        return Fault.onServers(name, 1, context -> {
            for (int i = context.serverIndexes().getFirst(); ; i++) {
                ClusterMember member = members.get(i % members.size());
                if (role.test(member)) {
                    return injector.apply(member);
                }
                // An election may be in progress.
                Thread.sleep(20);
            }
        });
    }

    private static Runnable kill(ClusterMember member) {
        member.getProcess().kill();
        return () -> {
            member.restart();
            member.awaitReady();
        };
    }

    private static Runnable freeze(ClusterMember member) {
        member.getProcess().freeze();
        return member.getProcess()::thaw;
    }
}
