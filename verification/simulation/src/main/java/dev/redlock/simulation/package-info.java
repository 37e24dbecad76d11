/** Runs the shipped client and Lua on virtual time. One seed decides everything, so any run replays exactly. */
@NullMarked
package dev.redlock.simulation;

import org.jspecify.annotations.NullMarked;
