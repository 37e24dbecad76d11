/** Adapters from each library to one interface, configured as its documentation recommends. */
@NullMarked
package dev.redlock.benchmarks.drivers;

import org.jspecify.annotations.NullMarked;
