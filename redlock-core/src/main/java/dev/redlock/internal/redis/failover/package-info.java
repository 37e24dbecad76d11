/** One node that is the current primary of a Sentinel group or of a hash slot in a Redis Cluster. */
@NullMarked
package dev.redlock.internal.redis.failover;

import org.jspecify.annotations.NullMarked;
