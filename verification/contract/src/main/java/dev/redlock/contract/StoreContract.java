package dev.redlock.contract;

import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.LockClient;
import dev.redlock.testbed.TestConcurrency;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The store contract. A store's test extends it and says how to start the store. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("once") // It does not involve Spring, so it is not repeated for each Boot version.
@Execution(ExecutionMode.CONCURRENT)
public abstract class StoreContract
        implements LeaseCases,
                KeyCases,
                ConflictCases,
                LoadCases,
                WaitingCases,
                FairCases,
                MultiKeyCases,
                SharedCases,
                HoldTimeCases,
                AsyncCases,
                JavaLockCases,
                FaultCases,
                StoreChangeCases {
    private final Supplier<StoreUnderTest> start;
    private StoreUnderTest store;
    private List<LockClient> clients;

    protected StoreContract(Supplier<StoreUnderTest> start) {
        this.start = start;
    }

    @BeforeAll
    void startStore() {
        store = start.get();
        clients = Stream.generate(store::connect).limit(CLIENT_COUNT).toList();
        clients.forEach(client -> acquireAndRelease(client.lock(createKey())));
        try (var held = getClientA().lock(createKey()).acquire(TestConcurrency.TIMEOUT)) {
            // Otherwise the check at the end could not fail.
            assertThat(store.countRecords()).as("records of %s", held).isPositive();
        }
    }

    /** After all the cases, with their crashes and abandoned waits, the store and the clients hold nothing. */
    @AfterAll
    void assertNoRecordsRemain() {
        try {
            awaitCondition().atMost(store.lease().multipliedBy(8)).untilAsserted(() -> {
                for (LockClient client : clients) {
                    assertThat(client.inspector().localLocks(10)).isEmpty();
                    assertThat(client.inspector().counts().held()).isZero();
                    assertThat(client.inspector().counts().waiters()).isZero();
                }
                assertThat(store.countRecords()).as("records in the store").isZero();
            });
        } finally {
            clients.forEach(LockClient::close);
            store.close();
        }
    }

    @Override
    public StoreUnderTest store() {
        return store;
    }

    @Override
    public LockClient getClient(int index) {
        return clients.get(index % CLIENT_COUNT);
    }
}
