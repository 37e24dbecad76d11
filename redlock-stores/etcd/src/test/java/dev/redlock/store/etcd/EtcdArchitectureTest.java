package dev.redlock.store.etcd;

import dev.redlock.contract.StoreArchitectureContract;

class EtcdArchitectureTest extends StoreArchitectureContract {
    EtcdArchitectureTest() {
        super(EtcdLocks.class, "io.etcd.jetcd..", "io.grpc", "io.netty.handler.ssl", "com.google.common..");
    }
}
