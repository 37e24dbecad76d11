/** Connections to Redis servers, through Jedis. Only this package's threads use a socket, so no caller blocks on one. */
@NullMarked
package dev.redlock.internal.redis.connection;

import org.jspecify.annotations.NullMarked;
