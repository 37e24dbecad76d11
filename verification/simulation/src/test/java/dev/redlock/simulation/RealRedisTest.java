package dev.redlock.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.internal.quorum.transport.NodeRequest;
import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.internal.redis.script.Script;
import dev.redlock.internal.redis.script.ScriptProtocol;
import dev.redlock.internal.redis.script.ScriptRunner;
import dev.redlock.testbed.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** Sends the same random requests to a simulated and a real server, and compares responses, data and messages. */
class RealRedisTest {

    /** Precedes each script on the real server. It fixes TIME at the simulated one, and records what is published. */
    private static final String PRELUDE = """
            local micros, real = table.remove(ARGV), redis
            local function wrapCall(call)
              return function(command, ...)
                if command == 'TIME' then return {string.sub(micros, 1, -7), string.sub(micros, -6)} end
                if command == 'PUBLISH' then call('APPEND', 'messages', table.concat({...}, ' ') .. ';') end
                return call(command, ...)
              end
            end
            local redis = {call = wrapCall(real.call), pcall = wrapCall(real.pcall)}
            """;

    private final RedisServer server = RedisServer.startWithFakeClock();
    private final Jedis redis = server.connect();
    private final Set<String> coveredKinds = new HashSet<>();
    private long wallMicros = 1_800_000_000_000_000L;
    private final ScriptTarget simulated = new ScriptTarget(() -> wallMicros);

    @AfterEach
    void stopServer() {
        redis.close();
        server.close();
    }

    @Test
    void theSimulatedKeyspaceBehavesLikeRedis() {
        for (int seed = 0; seed < 20; seed++) {
            compareRun(seed);
        }
        assertThat(coveredKinds)
                .contains("Recorded", "token rejected", "Busy", "foreign", "queue", "Completed", "message")
                .contains("OUTDATED", "STALE", "RECOVERING", "ACTIVE", "SUSPENDED", "CLOSED", "NodeCountConflict")
                .contains("reserved", "overdue", "purgeable");
    }

    private void compareRun(long seed) {
        SeededRandom random = new SeededRandom(seed);
        RandomRequests requests = new RandomRequests(random, () -> wallMicros);
        flushBoth();
        for (int run = 0; run < 2; run++) {
            ScriptProtocol simulatedConnection = simulated.connect("run" + run);
            ScriptProtocol realConnection = ScriptTarget.connect("run" + run, this::runOnRealServer);
            for (int step = 0; step < 100; step++) {
                changeBoth(random);
                List<NodeRequest> batch = requests.createBatch();
                List<NodeResponse> actual = simulatedConnection.exchange(batch);
                List<NodeResponse> expected = realConnection.exchange(batch);

                String description = "seed " + seed + ", run " + run + ", step " + step + ": " + batch;
                assertThat(sortPages(actual)).as(description).isEqualTo(sortPages(expected));
                assertThat(readSimulatedContents()).as(description).isEqualTo(readRealContents());
                expected.forEach(requests::recordResponse);
                expected.stream().flatMap(ResponseKinds::classifyResponse).forEach(coveredKinds::add);
            }
        }
    }

    private void changeBoth(SeededRandom random) {
        String key = SimNode.PREFIX + random.pickElement(RandomRequests.KEYS);
        switch (random.nextInt(0, 99)) {
            case 0 -> flushBoth();
            case 1, 2, 3, 4, 5, 6 -> runOnBoth("DEL", key);
            case 7 -> runOnBoth("SET", key, "another program's value");
            case 8 -> {
                runOnBoth("DEL", key);
                runOnBoth("HSET", key, "another", "type");
            }
            case 9, 10, 11, 12, 13 -> {
                wallMicros += Duration.ofHours(1).toNanos() / 1000;
                server.stepClock(Duration.ofHours(1));
            }
            // The heartbeat of a client of version 0.1.0 that lists five nodes.
            case 14 -> runOnBoth("HSET", SimNode.STATE_KEY, "clients", "1000 5 " + wallMicros / 1000 + " 1");
            // Long enough for some queue entries to expire, and far too short for lock keys.
            default -> wallMicros += random.nextLong(200_000);
        }
    }

    private void flushBoth() {
        redis.flushAll();
        simulated.clear();
    }

    private void runOnBoth(String command, String... arguments) {
        redis.sendCommand(() -> command.getBytes(UTF_8), arguments);
        simulated.keyspace.runCommand(
                Stream.concat(Stream.of(command), Stream.of(arguments)).toArray(String[]::new));
    }

    private ScriptRunner.Result runOnRealServer(Script script, List<byte[]> keys, List<byte[]> arguments) {
        List<byte[]> argumentsWithTime = new ArrayList<>(arguments);
        argumentsWithTime.add(Long.toString(wallMicros).getBytes(UTF_8));
        Object reply = redis.eval((PRELUDE + script.getSource()).getBytes(UTF_8), keys, argumentsWithTime);
        return new ScriptRunner.Result(reply, ScriptTarget.SERVER_IDENTITY);
    }

    /** The order of a scan is unspecified. */
    private static List<NodeResponse> sortPages(List<NodeResponse> responses) {
        return responses.stream()
                .map(response -> response instanceof NodeResponse.Page page
                        ? new NodeResponse.Page(
                                page.cursor(),
                                page.records().stream()
                                        .sorted(Comparator.comparing(NodeResponse.ScannedRecord::key))
                                        .toList(),
                                page.purgeableKeys().stream().sorted().toList())
                        : response)
                .toList();
    }

    private SortedMap<String, String> readSimulatedContents() {
        SortedMap<String, String> contents = simulated.getContents();
        RandomRequests.KEYS.forEach(key -> contents.put("TTL of " + key, formatHours(simulated.getTtlMillis(key))));
        if (!simulated.messages.isEmpty()) {
            coveredKinds.add("message");
        }
        return contents;
    }

    private SortedMap<String, String> readRealContents() {
        SortedMap<String, String> contents = new TreeMap<>();
        for (String key : redis.keys("*")) {
            if (redis.type(key).equals("hash")) {
                redis.hgetAll(key).forEach((name, value) -> contents.put(key + " " + name, value));
            } else {
                contents.put(key, redis.get(key));
            }
        }
        RandomRequests.KEYS.forEach(
                key -> contents.put("TTL of " + key, formatHours(redis.pttl(SimNode.PREFIX + key))));
        return contents;
    }

    private static String formatHours(long ttlMillis) {
        return Long.toString(
                ttlMillis < 0 ? ttlMillis : Duration.ofMillis(ttlMillis).toHours());
    }
}
