/** The quorum protocol. It has no I/O, threads or clock of its own. */
@NullMarked
package dev.redlock.internal.quorum;

import org.jspecify.annotations.NullMarked;
