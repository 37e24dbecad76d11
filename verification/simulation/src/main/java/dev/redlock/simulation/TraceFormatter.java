package dev.redlock.simulation;

import dev.redlock.internal.quorum.transport.LockRecord;
import dev.redlock.internal.quorum.transport.NodeRequest;
import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.internal.quorum.transport.Registration;
import java.util.List;
import java.util.Locale;

/** Formats requests and responses for the trace. */
final class TraceFormatter {

    /** An id is 16 characters that identify the client, and a counter. */
    private static final int CLIENT_ID_LENGTH = 16;

    private TraceFormatter() {}

    /** Returns false for an empty scan, which would fill the trace. */
    static boolean isRelevant(NodeResponse response) {
        return !(response instanceof NodeResponse.Page page
                && page.records().isEmpty()
                && page.purgeableKeys().isEmpty());
    }

    static String formatExchange(NodeRequest request, NodeResponse response) {
        return formatRequest(request) + " -> " + formatResponse(response);
    }

    private static String formatRequest(NodeRequest request) {
        return switch (request) {
            case NodeRequest.RecordWrite write ->
                (write instanceof NodeRequest.Acquire ? "acquire " : "renew ") + write.keys() + " as "
                        + formatRecord(write.record())
                        + (write instanceof NodeRequest.Acquire acquire ? " token " + acquire.firstToken() : "")
                        + (write.queueEntry().isEmpty() ? "" : " queueing")
                        + formatIds(" expired ", write.expiredRecordIds());
            case NodeRequest.Release release ->
                (release.withdrawal() ? "withdraw " : "release ") + release.keys() + " of " + formatId(release.owner())
                        + (release.queueAction() == NodeRequest.QueueAction.REMOVE ? "" : " queueing");
            case NodeRequest.Admit admit -> "admit " + formatId(admit.incarnation()) + " floor " + admit.tokenFloor();
            case NodeRequest.Heartbeat heartbeat ->
                "heartbeat" + (heartbeat.closing() ? " closing" : "")
                        + (heartbeat.distrustedIncarnation().isEmpty()
                                ? ""
                                : " distrust " + formatId(heartbeat.distrustedIncarnation()))
                        + formatIds(
                                " suspend ",
                                heartbeat.suspensions().stream()
                                        .map(Registration::id)
                                        .toList())
                        + formatIds(" remove ", heartbeat.removedRegistrationIds());
            case NodeRequest.PurgeExpired purge -> "purge " + purge.keys() + formatIds(" ", purge.expiredRecordIds());
            case NodeRequest.CopyReservation copy -> "copy " + copy.keys() + " " + formatRecord(copy.record());
            case NodeRequest.Scan scan -> "scan " + scan.filter().name().toLowerCase(Locale.ROOT);
            case NodeRequest.ReadHolders read -> "read " + read.keys();
        };
    }

    private static String formatResponse(NodeResponse response) {
        String status = response.voter() ? "" : " (not a voter)";
        return switch (response) {
            case NodeResponse.Recorded recorded ->
                (recorded.tokensAccepted() ? "recorded" : "token rejected, maximum " + recorded.maxToken()) + status;
            case NodeResponse.Busy busy ->
                "busy "
                        + busy.records().stream()
                                .map(TraceFormatter::formatRecord)
                                .toList() + (busy.foreign() ? " foreign" : "") + status;
            case NodeResponse.HeartbeatAck ack ->
                formatId(ack.session().incarnation()) + " "
                        + ack.registrations().stream()
                                .map(TraceFormatter::formatRegistration)
                                .toList() + status;
            case NodeResponse.Page page ->
                page.records().stream()
                                .map(found -> found.key() + " " + formatRecord(found.record()))
                                .toList()
                        + " purgeable " + page.purgeableKeys();
            case NodeResponse.Completed _ -> "completed" + status;
            default -> response.toString().toLowerCase(Locale.ROOT);
        };
    }

    private static String formatRecord(LockRecord record) {
        return formatId(record.getId())
                + (record.shared() ? " shared" : "")
                + (record.isReservation() ? " reserving " + record.spanMillis() + " ms" : "")
                + (record.leaseSpanMillis() == 0 ? " released" : "");
    }

    private static String formatRegistration(Registration registration) {
        return formatId(registration.id()) + " " + String.join("+", registration.addresses()) + "/"
                + registration.leaseMillis()
                + (registration.status() == Registration.Status.ACTIVE ? "" : " " + registration.status())
                + (registration.inherited() ? " inherited" : "");
    }

    private static String formatIds(String label, List<String> ids) {
        return ids.isEmpty()
                ? ""
                : label + ids.stream().map(TraceFormatter::formatId).toList();
    }

    private static String formatId(String id) {
        return id.length() <= CLIENT_ID_LENGTH
                ? id
                : id.substring(CLIENT_ID_LENGTH - 3, CLIENT_ID_LENGTH)
                        + id.substring(CLIENT_ID_LENGTH).replaceFirst("^10*", ".");
    }
}
