/** Distributed locks with fencing tokens. Start at {@link dev.redlock.Redlock#builder()}. */
@NullMarked
package dev.redlock;

import org.jspecify.annotations.NullMarked;
