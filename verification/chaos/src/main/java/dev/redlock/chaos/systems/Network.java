package dev.redlock.chaos.systems;

import dev.redlock.chaos.systems.Deployment.ClientSettings;
import dev.redlock.testbed.FaultProxy;
import dev.redlock.testbed.ReservedPort;
import dev.redlock.testbed.ServerProcess;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A proxy from each client to each server, and the faults of those links. Each client has its own loopback address, and
 * all use the same ports.
 */
final class Network implements AutoCloseable {
    /** Each client's hosts file maps it to that client's proxies, so that all have the same address for a server. */
    private static final String SHARED_HOST_NAME = "servers.test";

    private final ServerProcess scratch = new ServerProcess("network");
    private final List<ReservedPort> ports;
    private final List<List<FaultProxy>> linksByClient;
    private final Duration lease;

    Network(int clientCount, List<Integer> serverPorts, Duration lease) {
        this.lease = lease;
        ports = Stream.generate(ReservedPort::reserve).limit(serverPorts.size()).toList();
        linksByClient = IntStream.range(0, clientCount)
                .mapToObj(client -> IntStream.range(0, ports.size())
                        .mapToObj(server -> FaultProxy.to(serverPorts.get(server), getHost(client), ports.get(server)))
                        .toList())
                .toList();
    }

    /** Returns the numeric addresses of the client's own proxies. */
    List<String> getAddresses(int clientIndex) {
        return linksByClient.get(clientIndex).stream()
                .map(FaultProxy::getAddress)
                .toList();
    }

    /** Returns settings in which a server's address has the same text for every client. */
    ClientSettings createClientSettings(int clientIndex, List<Integer> serverIndexes, Map<String, String> environment) {
        Path hostsFile =
                scratch.writeFile("hosts-" + clientIndex, getHost(clientIndex) + " " + SHARED_HOST_NAME + "\n");
        List<String> addresses = serverIndexes.stream()
                .map(server -> SHARED_HOST_NAME + ":" + ports.get(server).getNumber())
                .toList();
        return new ClientSettings(addresses, List.of("-Djdk.net.hosts.file=" + hostsFile), environment);
    }

    /** Returns every client's link to this server. */
    List<FaultProxy> getLinksTo(int serverIndex) {
        return linksByClient.stream().map(links -> links.get(serverIndex)).toList();
    }

    List<FaultProxy> getLinksOfOtherClients(int clientIndex) {
        return IntStream.range(0, linksByClient.size())
                .filter(client -> client != clientIndex)
                .boxed()
                .flatMap(client -> linksByClient.get(client).stream())
                .toList();
    }

    /** Each affects some or all of one client's links. */
    List<Fault> getFaults() {
        return List.of(
                createFault("links cut", (link, _) -> link.cut()),
                createFault("requests held", (link, _) -> link.blackHoleRequests()),
                createFault("replies held", (link, _) -> link.blackHoleReplies()),
                createFault(
                        "links delayed",
                        (link, random) -> link.setDelay(Duration.ofNanos(random.nextLong(lease.toNanos())))));
    }

    @Override
    public void close() {
        linksByClient.forEach(links -> links.forEach(FaultProxy::close));
        ports.forEach(ReservedPort::close);
        scratch.close();
    }

    private Fault createFault(String name, BiConsumer<FaultProxy, Random> linkInjector) {
        return Fault.onClient(name, context -> {
            Random random = context.random();
            List<FaultProxy> shuffled = new ArrayList<>(linksByClient.get(context.getClientIndex()));
            Collections.shuffle(shuffled, random);
            List<FaultProxy> affected = shuffled.subList(0, 1 + random.nextInt(shuffled.size()));
            affected.forEach(link -> linkInjector.accept(link, random));
            // The bytes in flight either arrive late or are lost.
            boolean dropBytes = random.nextBoolean();
            return () -> affected.forEach(link -> {
                if (dropBytes) {
                    link.dropConnections();
                }
                link.heal();
            });
        });
    }

    private static String getHost(int clientIndex) {
        return "127.0.0." + (clientIndex + 1);
    }
}
