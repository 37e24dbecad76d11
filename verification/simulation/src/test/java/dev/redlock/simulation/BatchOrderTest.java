package dev.redlock.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.internal.quorum.transport.LockRecord;
import dev.redlock.internal.quorum.transport.NodeRequest;
import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.internal.redis.script.ScriptProtocol;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The batch script runs simple acquires apart from the others, which must not decide who gets a key. */
class BatchOrderTest {
    private static final long WALL_MICROS = 1_800_000_000_000_000L;
    private static final long WALL_MILLIS = WALL_MICROS / 1000;
    private static final List<String> KEYS = List.of("a");

    private final ScriptProtocol connection = new ScriptTarget(() -> WALL_MICROS).connect("run");

    @BeforeEach
    void admitNode() {
        ScriptTarget.admit(connection);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theFirstOfAReaderAndAWriterGetsAFreeKey(boolean readerFirst) {
        List<NodeResponse> responses =
                connection.exchange(List.of(createAcquire(1, readerFirst), createAcquire(2, !readerFirst)));

        assertThat(responses).hasExactlyElementsOfTypes(NodeResponse.Recorded.class, NodeResponse.Busy.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theFirstOfAReaderAndAWriterGetsAKeyThatTheirBatchReleases(boolean readerFirst) {
        connection.exchange(List.of(createAcquire(0, false)));
        NodeRequest release =
                new NodeRequest.Release(KEYS, RandomRequests.getOwner(0), "", NodeRequest.QueueAction.REMOVE, false);

        List<NodeResponse> responses =
                connection.exchange(List.of(release, createAcquire(1, readerFirst), createAcquire(2, !readerFirst)));

        assertThat(responses)
                .hasExactlyElementsOfTypes(
                        NodeResponse.Completed.class, NodeResponse.Recorded.class, NodeResponse.Busy.class);
    }

    private static NodeRequest createAcquire(int ownerIndex, boolean shared) {
        long token = shared ? 0 : WALL_MICROS + ownerIndex;
        String owner = RandomRequests.getOwner(ownerIndex);
        LockRecord record =
                new LockRecord(shared, owner, 1, 1000, 1000, 0, WALL_MILLIS + 1000, token, WALL_MILLIS, "test");
        return new NodeRequest.Acquire(KEYS, record, token, token, (WALL_MICROS + ownerIndex) + ":" + owner, List.of());
    }
}
