/** The systems under test, each with its servers and their faults. */
@NullMarked
package dev.redlock.chaos.systems;

import org.jspecify.annotations.NullMarked;
