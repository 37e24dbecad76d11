/** Several keys in one lock. */
@NullMarked
package dev.redlock.sample.basket;

import org.jspecify.annotations.NullMarked;
