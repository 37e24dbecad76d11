package dev.redlock.store.zookeeper;

import dev.redlock.contract.StoreArchitectureContract;

class ZooKeeperArchitectureTest extends StoreArchitectureContract {
    ZooKeeperArchitectureTest() {
        super(ZooKeeperLocks.class, "org.apache.curator..", "org.apache.zookeeper..", "org.apache.jute");
    }
}
