package dev.redlock.store.zookeeper;

import dev.redlock.contract.StoreContract;
import dev.redlock.contract.UpgradeCases;
import dev.redlock.testbed.ReleasedVersion;

class ZooKeeperContractTest extends StoreContract implements UpgradeCases {
    ZooKeeperContractTest() {
        super(ZooKeeperUnderTest::new);
    }

    @Override
    public ReleasedVersion.Client connectReleasedVersion() {
        return ReleasedVersion.connectToZooKeeper(((ZooKeeperUnderTest) store()).getAddress(), store().lease());
    }
}
