package dev.redlock.spring.actuate;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.LockInspector.Node;
import dev.redlock.LockInspector.NodeState;
import dev.redlock.LockInspector.Store;
import java.util.List;
import org.junit.jupiter.api.Test;

class HealthReportTest {

    @Test
    void showsTheWarningsOfTheStoreWithOrWithoutNodes() {
        Node down = new Node("a:1", NodeState.DOWN, null, ZERO, 0, ZERO, 0, ZERO, null);
        List<String> warnings = List.of("The node list is changing");

        assertThat(HealthReport.describeStore(new Store("redis", true, 0, List.of(down), 0, 0, warnings)))
                .containsEntry("warnings", List.of("The node list is changing", "a:1 is down"));
        assertThat(HealthReport.describeStore(new Store("jdbc", true, 0, List.of(), 0, 0, warnings)))
                .containsEntry("warnings", warnings);
    }

    @Test
    void warnsOfEachUnhealthyNode() {
        List<Node> nodes = List.of(
                new Node("a:1", NodeState.VOTER, null, ZERO, 0, ZERO, 0, ofMillis(900), null),
                new Node("b:1", NodeState.VOTER, null, ZERO, 0, ZERO, 0, ofMillis(-1500), null),
                new Node("c:1", NodeState.VOTER, null, ZERO, 0, ZERO, 0, ofMillis(31_000), "allkeys-lru"),
                new Node("d:1", NodeState.YOUNG, null, ofMillis(4200), 0, ZERO, 0, ZERO, null),
                new Node("e:1", NodeState.DOWN, "refused", ZERO, 0, ZERO, 0, ofMillis(5000), null));

        assertThat(HealthReport.describeStore(new Store("redis", true, 0, nodes, 0, 0, List.of())))
                .containsEntry("voters", "3 of 5")
                .containsEntry("spareNodes", 0)
                .containsEntry(
                        "warnings",
                        List.of(
                                "b:1 has a clock 1500 ms behind this instance's",
                                "c:1 has a clock 31000 ms ahead of this instance's",
                                "c:1 can evict locks: its maxmemory-policy is allkeys-lru, and should be noeviction",
                                "d:1 is young: it may have forgotten locks, and votes again in 4200 ms",
                                "e:1 is down: refused"));
    }
}
