package dev.redlock.contract;

import dev.redlock.LockClient;
import dev.redlock.testbed.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** A client whose network can fail. To the store, a permanently partitioned client has crashed. */
public interface PartitionableClient extends AutoCloseable {

    LockClient client();

    /** Drops all traffic until {@link #heal}. */
    void cut();

    /** Makes round trips take this long until healed. */
    void delay(Duration roundTrip);

    /** Drops the messages in flight, and ends all faults. */
    void heal();

    @Override
    void close();

    /** Puts a proxy before each server, and builds the client from the proxies' comma-separated addresses. */
    static PartitionableClient createProxied(List<Integer> serverPorts, Function<String, LockClient> build) {
        List<FaultProxy> proxies = serverPorts.stream().map(FaultProxy::to).toList();
        LockClient client =
                build.apply(proxies.stream().map(FaultProxy::getAddress).collect(Collectors.joining(",")));
        return new PartitionableClient() {
            @Override
            public LockClient client() {
                return client;
            }

            @Override
            public void cut() {
                proxies.forEach(FaultProxy::blackHole);
            }

            @Override
            public void delay(Duration roundTrip) {
                proxies.forEach(proxy -> proxy.setDelay(roundTrip));
            }

            @Override
            public void heal() {
                proxies.forEach(FaultProxy::dropConnections);
                proxies.forEach(FaultProxy::heal);
            }

            @Override
            public void close() {
                proxies.forEach(FaultProxy::heal);
                client.close();
                proxies.forEach(FaultProxy::close);
            }
        };
    }
}
