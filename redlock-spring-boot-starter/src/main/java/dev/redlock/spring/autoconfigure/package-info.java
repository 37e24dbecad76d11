/** Turns the {@code redlock.*} properties into beans. */
@NullMarked
package dev.redlock.spring.autoconfigure;

import org.jspecify.annotations.NullMarked;
