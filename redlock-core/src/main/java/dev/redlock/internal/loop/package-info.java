/** The production event loop, and the thread pools for application callbacks. */
@NullMarked
package dev.redlock.internal.loop;

import org.jspecify.annotations.NullMarked;
