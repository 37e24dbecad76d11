/** Acquires, renews and releases one lock on a quorum of nodes. */
@NullMarked
package dev.redlock.internal.quorum.claim;

import org.jspecify.annotations.NullMarked;
