package dev.redlock.benchmarks.drivers;

import dev.redlock.testbed.ClusterMember;
import dev.redlock.testbed.PostgresServer;
import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.RedisServers;
import dev.redlock.testbed.ServerProcess;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Running servers of any store, and their client addresses. */
public record ServerGroup(List<ServerProcess> processes, List<String> addresses, Runnable stop) {

    static ServerGroup startRedis(int nodeCount) {
        return of(RedisServers.start(nodeCount));
    }

    public static ServerGroup of(RedisServers servers) {
        return new ServerGroup(
                servers.getAll().stream().map(RedisServer::getProcess).toList(),
                servers.getAddresses(),
                servers::close);
    }

    static ServerGroup of(List<? extends ClusterMember> members) {
        List<ServerProcess> processes =
                members.stream().map(ClusterMember::getProcess).toList();
        return new ServerGroup(
                processes,
                processes.stream().map(ServerProcess::getAddress).toList(),
                () -> members.forEach(ClusterMember::close));
    }

    static ServerGroup of(PostgresServer server) {
        return new ServerGroup(List.of(server.getProcess()), List.of(server.getJdbcUrl()), server::close);
    }

    /** Returns the cumulative CPU time, including that of child processes, which PostgreSQL uses. */
    public long readCpuNanos() {
        return processes.stream()
                .filter(ServerProcess::isAlive)
                .flatMap(server -> ProcessHandle.of(server.getPid()).stream())
                .flatMap(server -> Stream.concat(Stream.of(server), server.children()))
                .flatMap(process -> process.info().totalCpuDuration().stream())
                .mapToLong(Duration::toNanos)
                .sum();
    }
}
