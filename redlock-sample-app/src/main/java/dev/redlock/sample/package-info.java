/** A small shop, with one package for each way to use the lock. */
@NullMarked
package dev.redlock.sample;

import org.jspecify.annotations.NullMarked;
