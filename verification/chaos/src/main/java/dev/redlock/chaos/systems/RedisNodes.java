package dev.redlock.chaos.systems;

import dev.redlock.chaos.systems.Deployment.ClientSettings;
import dev.redlock.testbed.FaultProxy;
import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.RedisServers;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Independent Redis servers with their network and clocks, and the faults of those servers. */
record RedisNodes(RedisServers servers, Network network, WallClocks clocks) implements AutoCloseable {

    static RedisNodes start(int serverCount, int clientCount, Duration lease) {
        RedisServers servers = RedisServers.startWithFakeClocks(serverCount);
        List<Integer> ports =
                servers.getAll().stream().map(RedisServer::getPort).toList();
        return new RedisNodes(servers, new Network(clientCount, ports, lease), WallClocks.createForRedis(servers));
    }

    ClientSettings createClientSettings(int clientIndex, List<Integer> serverIndexes) {
        return network.createClientSettings(clientIndex, serverIndexes, clocks.getClientEnvironment());
    }

    /** Returns the faults that affect this many servers in the same way. */
    List<Fault> createServerFaults(int serverCount) {
        return List.of(
                createFault("killed", serverCount, server -> {
                    server.kill();
                    return server::restartEmpty;
                }),
                createFault("frozen", serverCount, server -> {
                    server.freeze();
                    return server::thaw;
                }),
                createFault("rolled back", serverCount, server -> {
                    byte[] snapshot = server.createSnapshot();
                    return () -> server.restartFrom(snapshot);
                }),
                createInstantFault("restarted empty", serverCount, RedisServer::restartEmpty),
                createInstantFault("flushed", serverCount, RedisServer::flush),
                createInstantFault("keys evicted", serverCount, RedisNodes::evictVolatileKeys));
    }

    /** Returns the faults in which all servers lose their data at once, and a new process connects at that moment. */
    List<Fault> createTotalDataLossFaults() {
        return List.of(
                createTotalDataLossFault("all restarted empty, new client", () -> {
                    servers.forEach(RedisServer::kill);
                    servers.getAll().parallelStream().forEach(RedisServer::restartEmpty);
                }),
                createTotalDataLossFault("all flushed, new client", () -> servers.forEach(RedisServer::flush)));
    }

    @Override
    public void close() {
        network.close();
        servers.close();
        clocks.close();
    }

    private Fault createTotalDataLossFault(String name, Runnable eraseData) {
        return new Fault(name, servers.size(), 1, context -> {
            Runnable connectNewClient = context.prepareReplacementClient();
            // In the worst case, no process that remembers the data can reach the servers before the new one does.
            List<FaultProxy> otherLinks = context.random().nextInt(4) == 0
                    ? List.of()
                    : network.getLinksOfOtherClients(context.getClientIndex());
            otherLinks.forEach(FaultProxy::cut);
            eraseData.run();
            connectNewClient.run();
            return () -> otherLinks.forEach(FaultProxy::heal);
        });
    }

    private Fault createInstantFault(String name, int serverCount, Consumer<RedisServer> serverInjector) {
        return createFault(name, serverCount, server -> {
            serverInjector.accept(server);
            return Fault.NO_RECOVERY;
        });
    }

    private Fault createFault(String name, int serverCount, Function<RedisServer, Runnable> serverInjector) {
        return Fault.onServers(name, serverCount, context -> {
            List<Runnable> recoveryActions = context.serverIndexes().stream()
                    .map(servers::get)
                    .map(serverInjector)
                    .toList();
            return () -> recoveryActions.forEach(Runnable::run);
        });
    }

    /** Deletes what a {@code volatile-*} policy could: every key with a time to live. */
    private static void evictVolatileKeys(RedisServer server) {
        server.call(redis -> redis.eval("""
                for _, key in ipairs(redis.call('KEYS', '*')) do
                  if redis.call('PTTL', key) >= 0 then redis.call('DEL', key) end
                end
                return 0"""));
    }
}
