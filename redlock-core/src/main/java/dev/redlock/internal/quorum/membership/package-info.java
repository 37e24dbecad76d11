/** Decides which nodes' votes count, and which sets of them are a quorum. Sets of nodes are bit masks. */
@NullMarked
package dev.redlock.internal.quorum.membership;

import org.jspecify.annotations.NullMarked;
