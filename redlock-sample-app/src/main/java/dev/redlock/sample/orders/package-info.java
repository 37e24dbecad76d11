/** Two methods that share a lock. */
@NullMarked
package dev.redlock.sample.orders;

import org.jspecify.annotations.NullMarked;
