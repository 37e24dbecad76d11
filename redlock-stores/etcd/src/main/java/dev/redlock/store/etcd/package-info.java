/** Locks in etcd. Start at {@link dev.redlock.store.etcd.EtcdLocks#builder()}. */
@NullMarked
package dev.redlock.store.etcd;

import org.jspecify.annotations.NullMarked;
