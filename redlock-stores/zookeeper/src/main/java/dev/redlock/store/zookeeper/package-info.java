/** Locks in ZooKeeper. Start at {@link dev.redlock.store.zookeeper.ZooKeeperLocks#builder()}. */
@NullMarked
package dev.redlock.store.zookeeper;

import org.jspecify.annotations.NullMarked;
