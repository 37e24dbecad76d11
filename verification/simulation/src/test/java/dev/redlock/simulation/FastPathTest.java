package dev.redlock.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.internal.quorum.transport.NodeRequest;
import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.internal.redis.script.ScriptProtocol;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Runs random batches with the fast path, and on a copy of the state with the full rules alone. A batch has no defined
 * order, so the results must be those of the full rules for some order of its requests.
 */
class FastPathTest {

    private static final int SEED_COUNT = 40;
    private static final int BATCH_COUNT = 100;

    /** What one batch has returned and stored. The token counters are separate, because the fast path may round them up. */
    private record Outcome(
            List<NodeResponse> responses, SortedMap<String, String> contents, SortedMap<String, Long> counters) {}

    private final Set<String> coveredKinds = new HashSet<>();
    private long wallMicros = 1_800_000_000_000_000L;
    private final ScriptTarget target = new ScriptTarget(() -> wallMicros);

    @Test
    void theFastPathGivesTheResultsOfTheFullRules() {
        for (int seed = 0; seed < SEED_COUNT; seed++) {
            compareRun(seed);
        }
        assertThat(coveredKinds)
                .contains("Recorded", "token rejected", "Busy", "foreign", "queue", "Completed")
                .contains("OUTDATED", "STALE", "RECOVERING");
    }

    private void compareRun(long seed) {
        SeededRandom random = new SeededRandom(seed);
        RandomRequests requests = new RandomRequests(random, () -> wallMicros);
        target.clear();
        ScriptProtocol fastPath = target.connect("run");
        ScriptProtocol fullRules = target.connect("run");
        fullRules.disableFastPath();
        ScriptTarget.admit(fastPath);
        ScriptTarget.register(fullRules);
        for (int step = 0; step < BATCH_COUNT; step++) {
            changeState(random);
            List<NodeRequest> batch = requests.createKeyBatch();
            Keyspace before = target.keyspace;
            List<Outcome> allowed = listPermutations(batch)
                    .map(order -> runBatch(fullRules, before, batch, order))
                    .toList();
            Outcome actual = runBatch(fastPath, before, batch, batch);

            assertThat(allowed)
                    .as("seed %d, step %d: %s gave %s", seed, step, batch, actual)
                    .anyMatch(expected -> isEquivalent(actual, expected, batch));
            actual.responses.forEach(requests::recordResponse);
            actual.responses.stream().flatMap(ResponseKinds::classifyResponse).forEach(coveredKinds::add);
        }
    }

    private void changeState(SeededRandom random) {
        String key = SimNode.PREFIX + random.pickElement(RandomRequests.KEYS);
        switch (random.nextInt(0, 99)) {
            case 0, 1, 2, 3, 4, 5 -> target.keyspace.runCommand("DEL", key);
            case 6, 7, 8 -> target.keyspace.runCommand("HDEL", SimNode.STATE_KEY, "k:" + key);
            case 9 -> target.keyspace.runCommand("SET", key, "another program's value");
            case 10 -> {
                target.keyspace.runCommand("DEL", key);
                target.keyspace.runCommand("HSET", key, "another", "type");
            }
            case 11, 12 -> target.keyspace.runCommand("HSET", SimNode.STATE_KEY, "voter", "0");
            case 13, 14 -> target.keyspace.runCommand("HSET", SimNode.STATE_KEY, "run_id", "another run");
            case 15, 16, 17 -> wallMicros += Duration.ofHours(1).toNanos() / 1000;
            default -> {
                wallMicros += random.nextLong(400_000);
                if (random.isOneIn(3)) {
                    target.keyspace.runCommand("HSET", SimNode.STATE_KEY, "voter", "1", "run_id", "run");
                }
            }
        }
    }

    /** Sends the requests in the given order to a copy of the state, and returns the responses in the batch's order. */
    private Outcome runBatch(
            ScriptProtocol connection, Keyspace state, List<NodeRequest> batch, List<NodeRequest> order) {
        target.keyspace = state.createSnapshot();
        target.messages.setLength(0);
        List<NodeResponse> responses = connection.exchange(order);
        SortedMap<String, String> contents = target.getContents();
        RandomRequests.KEYS.forEach(key -> contents.put("TTL of " + key, Long.toString(target.getTtlMillis(key))));
        SortedMap<String, Long> counters = new TreeMap<>();
        for (String name : List.copyOf(contents.keySet())) {
            if (name.startsWith(SimNode.STATE_KEY + " c:") || name.equals(SimNode.STATE_KEY + " top")) {
                counters.put(name, Long.parseLong(contents.remove(name)));
            }
        }
        return new Outcome(
                batch.stream()
                        .map(request -> dropMaxToken(responses.get(order.indexOf(request))))
                        .toList(),
                contents,
                counters);
    }

    private static NodeResponse dropMaxToken(NodeResponse response) {
        return response instanceof NodeResponse.Recorded recorded
                ? new NodeResponse.Recorded(recorded.voter(), recorded.tokensAccepted(), 0)
                : response;
    }

    /** A counter may be higher than the full rules make it, but only up to the highest token of the batch. */
    private static boolean isEquivalent(Outcome actual, Outcome expected, List<NodeRequest> batch) {
        long maxToken = batch.stream()
                .mapToLong(request -> request instanceof NodeRequest.Acquire acquire ? acquire.lastToken() : 0)
                .max()
                .orElseThrow();
        return actual.responses.equals(expected.responses)
                && actual.contents.equals(expected.contents)
                && actual.counters.keySet().equals(expected.counters.keySet())
                && actual.counters.entrySet().stream().allMatch(counter -> {
                    long expectedValue = expected.counters.get(counter.getKey());
                    return counter.getValue() >= expectedValue
                            && counter.getValue() <= Math.max(expectedValue, maxToken);
                });
    }

    private static Stream<List<NodeRequest>> listPermutations(List<NodeRequest> requests) {
        if (requests.size() == 1) {
            return Stream.of(requests);
        }
        return requests.stream().flatMap(first -> {
            List<NodeRequest> others = new ArrayList<>(requests);
            others.remove(first);
            return listPermutations(others)
                    .map(rest -> Stream.concat(Stream.of(first), rest.stream()).toList());
        });
    }
}
