package dev.redlock.store.etcd;

import dev.redlock.LockClient;
import dev.redlock.contract.PartitionableClient;
import dev.redlock.contract.StoreUnderTest;
import dev.redlock.testbed.EtcdServer;
import dev.redlock.testbed.TestConcurrency;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.options.GetOption;
import java.time.Duration;
import java.util.List;

final class EtcdUnderTest implements StoreUnderTest {
    final EtcdServer server = EtcdServer.start();
    final Client jetcd =
            Client.builder().endpoints("http://" + server.getAddress()).build();

    @Override
    public Duration lease() {
        return StoreUnderTest.chooseLease(Duration.ofSeconds(4));
    }

    @Override
    public int getBulkCycleCount() {
        return 500;
    }

    @Override
    public LockClient connect() {
        return connect(server.getAddress());
    }

    private LockClient connect(String endpoints) {
        return EtcdLocks.builder().endpoints(endpoints).lease(lease()).build();
    }

    @Override
    public PartitionableClient connectPartitionable() {
        return PartitionableClient.createProxied(List.of(server.getProcess().getPort()), this::connect);
    }

    /** All keys but the token range. */
    @Override
    public long countRecords() {
        return listKeys("redlock/").size() - 1L;
    }

    List<String> listKeys(String prefix) {
        return TestConcurrency.result(jetcd.getKVClient()
                        .get(
                                EtcdKeys.toBytes(prefix),
                                GetOption.builder().isPrefix(true).build()))
                .getKvs()
                .stream()
                .map(entry -> entry.getKey().toString())
                .toList();
    }

    @Override
    public void close() {
        jetcd.close();
        server.close();
    }
}
