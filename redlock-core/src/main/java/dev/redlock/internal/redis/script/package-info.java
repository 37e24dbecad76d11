/** The Lua scripts, and the encoding of their arguments and results. It does no I/O and does not use Jedis. */
@NullMarked
package dev.redlock.internal.redis.script;

import org.jspecify.annotations.NullMarked;
