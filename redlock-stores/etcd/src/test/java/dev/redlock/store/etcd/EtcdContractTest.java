package dev.redlock.store.etcd;

import dev.redlock.contract.StoreContract;
import dev.redlock.contract.UpgradeCases;
import dev.redlock.testbed.ReleasedVersion;
import java.util.List;

class EtcdContractTest extends StoreContract implements UpgradeCases {
    EtcdContractTest() {
        super(EtcdUnderTest::new);
    }

    @Override
    public ReleasedVersion.Client connectReleasedVersion() {
        return ReleasedVersion.connectToEtcd(List.of(((EtcdUnderTest) store()).server.getAddress()), store().lease());
    }
}
