package dev.redlock.store.common;

import dev.redlock.contract.StoreArchitectureContract;
import java.util.List;

class CommonArchitectureTest extends StoreArchitectureContract {
    CommonArchitectureTest() {
        super(StoreBuilder.class);
    }

    /** The store modules implement or call each of these. */
    @Override
    protected List<String> getExpectedPublicTypes() {
        return List.of(
                "AddressParser",
                "AttemptResult",
                "BlockingBackend",
                "BlockingClaim",
                "ConditionalOnStore",
                "HashedClaimRequest",
                "LeaseTiming",
                "SessionBackend",
                "SessionQueue",
                "StoreBuilder",
                "StorePropertiesMapper",
                "TokenRange");
    }
}
