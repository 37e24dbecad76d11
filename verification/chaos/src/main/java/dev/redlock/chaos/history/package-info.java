/** Reads, checks and renders a recorded run. It uses no code of the library that it checks. */
@NullMarked
package dev.redlock.chaos.history;

import org.jspecify.annotations.NullMarked;
