/** What every store must do, as one test suite: {@link dev.redlock.contract.StoreContract}. */
@NullMarked
package dev.redlock.contract;

import org.jspecify.annotations.NullMarked;
