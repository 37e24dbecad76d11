/** Maps the {@code redlock.*} properties to a store's builder. The only shared package that needs Spring. */
@NullMarked
package dev.redlock.store.common.spring;

import org.jspecify.annotations.NullMarked;
