/** What the ZooKeeper, etcd and SQL stores share. Applications use none of it directly. */
@NullMarked
package dev.redlock.store.common;

import org.jspecify.annotations.NullMarked;
