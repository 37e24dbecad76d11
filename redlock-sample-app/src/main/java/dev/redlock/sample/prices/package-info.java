/** A fenced write, which the database rejects if its token is stale. */
@NullMarked
package dev.redlock.sample.prices;

import org.jspecify.annotations.NullMarked;
