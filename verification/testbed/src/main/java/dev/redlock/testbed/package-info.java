/** Real servers on loopback, and faults to inflict on them. */
@NullMarked
package dev.redlock.testbed;

import org.jspecify.annotations.NullMarked;
