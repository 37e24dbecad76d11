/** The launcher behind {@code scripts/demo}. It runs the shop in child JVMs; the shop does not depend on it. */
@NullMarked
package dev.redlock.demo;

import org.jspecify.annotations.NullMarked;
