/** Runs client JVMs against real servers, injects faults into both, and records what happens. */
@NullMarked
package dev.redlock.chaos;

import org.jspecify.annotations.NullMarked;
