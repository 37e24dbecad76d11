/** The messages between a client and a node, and the connection that carries them. */
@NullMarked
package dev.redlock.internal.quorum.transport;

import org.jspecify.annotations.NullMarked;
