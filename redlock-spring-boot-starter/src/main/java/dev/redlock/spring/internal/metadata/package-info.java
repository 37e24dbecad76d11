/** Annotation lookup, parsed attributes and key expressions. */
@NullMarked
package dev.redlock.spring.internal.metadata;

import org.jspecify.annotations.NullMarked;
