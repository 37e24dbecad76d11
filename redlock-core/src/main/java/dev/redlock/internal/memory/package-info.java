/** The in-process store, for tests and local runs. */
@NullMarked
package dev.redlock.internal.memory;

import org.jspecify.annotations.NullMarked;
