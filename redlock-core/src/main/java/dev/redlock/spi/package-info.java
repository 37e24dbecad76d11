/** The interfaces that a store implements. The client adds leases, renewal timing, local wait queues and reentrancy. */
@NullMarked
package dev.redlock.spi;

import org.jspecify.annotations.NullMarked;
