package dev.redlock.chaos.systems;

import dev.redlock.testbed.PostgresServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One PostgreSQL server, which keeps its committed data across crashes. */
final class PostgresDeployment implements Deployment {
    private final PostgresServer server = PostgresServer.startWithFakeClock();
    private final WallClocks clocks = new WallClocks(List.of(server::stepClock));
    private final Network network;

    PostgresDeployment(int clientCount, Duration lease) {
        network = new Network(clientCount, List.of(server.getProcess().getPort()), lease);
    }

    @Override
    public ClientSettings getClientSettings(int clientIndex) {
        String url = server.getJdbcUrl()
                .replace(
                        server.getProcess().getAddress(),
                        network.getAddresses(clientIndex).getFirst());
        return new ClientSettings(List.of(url), List.of(), clocks.getClientEnvironment());
    }

    @Override
    public int getServerCount() {
        return 1;
    }

    @Override
    public List<Fault> getFaults() {
        List<Fault> faults = new ArrayList<>(network.getFaults());
        faults.addAll(clocks.createServerFaults(1));
        faults.addAll(clocks.createFleetWideFaults());
        faults.add(Fault.onServers("crashed", 1, _ -> {
            server.crash();
            return server::restart;
        }));
        faults.add(new Fault("restarted, new client", 1, 1, context -> {
            Runnable connectNewClient = context.prepareReplacementClient();
            server.restart();
            connectNewClient.run();
            return Fault.NO_RECOVERY;
        }));
        faults.add(Fault.onServers("frozen", 1, _ -> {
            server.getProcess().freeze();
            return server.getProcess()::thaw;
        }));
        return faults;
    }

    @Override
    public void close() {
        network.close();
        server.close();
        clocks.close();
    }
}
