/** Meters and trace spans, when Micrometer is present. */
@NullMarked
package dev.redlock.spring.metrics;

import org.jspecify.annotations.NullMarked;
