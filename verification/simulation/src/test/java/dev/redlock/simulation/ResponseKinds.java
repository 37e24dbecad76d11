package dev.redlock.simulation;

import dev.redlock.internal.quorum.transport.NodeResponse;
import java.util.stream.Stream;

/** Names the kinds of a response, so that a test on random requests can assert that it has covered them. */
final class ResponseKinds {

    private ResponseKinds() {}

    static Stream<String> classifyResponse(NodeResponse response) {
        return switch (response) {
            case NodeResponse.Declined declined -> Stream.of(declined.name());
            case NodeResponse.Recorded recorded -> Stream.of(recorded.tokensAccepted() ? "Recorded" : "token rejected");
            case NodeResponse.Busy busy ->
                Stream.of("Busy", busy.foreign() ? "foreign" : "", busy.newestQueueTimestamp() > 0 ? "queue" : "");
            case NodeResponse.HeartbeatAck ack ->
                ack.registrations().stream()
                        .map(registration -> registration.status().name());
            case NodeResponse.Page page ->
                Stream.concat(
                        page.records().stream().map(found -> found.reservedMillis() > 0 ? "reserved" : "overdue"),
                        page.purgeableKeys().stream().map(_ -> "purgeable"));
            default -> Stream.of(response.getClass().getSimpleName());
        };
    }
}
