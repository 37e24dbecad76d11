/** One lock per product keeps the shop from overselling. */
@NullMarked
package dev.redlock.sample.stock;

import org.jspecify.annotations.NullMarked;
