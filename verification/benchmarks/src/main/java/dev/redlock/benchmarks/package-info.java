/** Compares Redlock with peer libraries in interleaved iterations. */
@NullMarked
package dev.redlock.benchmarks;

import org.jspecify.annotations.NullMarked;
