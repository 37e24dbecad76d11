package dev.redlock.chaos.systems;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Clients that change their node list by rolling deploys: from one node to three, and then repeatedly one replaced
 * node, three to five, and five to three.
 */
final class ListChangeDeployment implements RollingDeploy {
    private static final int SERVER_COUNT = 5;

    private final RedisNodes nodes;
    private final int clientCount;
    private List<Integer> oldList = List.of(0);
    private List<Integer> newList = oldList;
    private int updatedClientCount;
    private int changeCount;

    ListChangeDeployment(int clientCount, Duration lease) {
        this.clientCount = clientCount;
        updatedClientCount = clientCount;
        nodes = RedisNodes.start(SERVER_COUNT, clientCount, lease);
    }

    @Override
    public ClientSettings getClientSettings(int clientIndex) {
        return nodes.createClientSettings(clientIndex, clientIndex < updatedClientCount ? newList : oldList);
    }

    @Override
    public boolean isComplete() {
        return updatedClientCount == clientCount;
    }

    @Override
    public Step advance() {
        if (isComplete()) {
            oldList = newList;
            newList = chooseNextList();
            newList.stream()
                    .filter(server -> !oldList.contains(server))
                    .forEach(server -> nodes.servers().get(server).restartEmpty());
            updatedClientCount = 0;
            changeCount++;
        }
        String name = oldList.size() == newList.size()
                ? "deploy: node replaced"
                : "deploy: " + oldList.size() + " to " + newList.size() + " nodes";
        return new Step(updatedClientCount++, name);
    }

    @Override
    public int getServerCount() {
        return SERVER_COUNT;
    }

    @Override
    public int getMaxFaultyServerCount() {
        return SERVER_COUNT - 1;
    }

    @Override
    public List<Fault> getFaults() {
        List<Fault> faults = new ArrayList<>(nodes.network().getFaults());
        faults.addAll(nodes.createServerFaults(1));
        faults.addAll(nodes.createServerFaults(3));
        faults.addAll(nodes.clocks().createFleetWideFaults());
        return faults;
    }

    /** The protocol assumes that a new process reaches a node that has heard from the old list and still has its data. */
    @Override
    public boolean allowsRestartsDuringFaults() {
        return false;
    }

    @Override
    public void close() {
        nodes.close();
    }

    /** Each list is a range of consecutive servers, which wraps around. */
    private List<Integer> chooseNextList() {
        int first = oldList.getFirst();
        if (changeCount == 0) {
            return createRange(first, 3);
        }
        return switch (changeCount % 3) {
            case 1 -> createRange(first + 1, 3);
            case 2 -> createRange(first, 5);
            default -> createRange(first + 2, 3);
        };
    }

    private static List<Integer> createRange(int first, int size) {
        return IntStream.range(first, first + size)
                .mapToObj(index -> index % SERVER_COUNT)
                .toList();
    }
}
