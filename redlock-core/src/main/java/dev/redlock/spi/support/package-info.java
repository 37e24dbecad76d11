/** Rules and utilities that every store shares. */
@NullMarked
package dev.redlock.spi.support;

import org.jspecify.annotations.NullMarked;
