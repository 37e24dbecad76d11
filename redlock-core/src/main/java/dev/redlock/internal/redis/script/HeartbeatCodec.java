package dev.redlock.internal.redis.script;

import static dev.redlock.internal.redis.script.RespValues.getNumber;
import static dev.redlock.internal.redis.script.RespValues.getText;

import dev.redlock.internal.quorum.transport.NodeRequest;
import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.internal.quorum.transport.Registration;
import java.util.List;
import java.util.stream.Collectors;

/** Converts the arguments and the reply of heartbeat.lua. */
final class HeartbeatCodec {
    private HeartbeatCodec() {}

    static List<Object> encodeArguments(NodeRequest.Heartbeat heartbeat, String dataSet) {
        return List.of(
                dataSet,
                heartbeat.nonce(),
                heartbeat.distrustedIncarnation(),
                heartbeat.closing() ? 1 : 0,
                heartbeat.leaseMillis(),
                heartbeat.addresses().size(),
                String.join(",", heartbeat.addresses()),
                String.join(",", heartbeat.runIds()),
                heartbeat.suspensions().stream()
                        .map(registration -> registration.id() + "/" + registration.version())
                        .collect(Collectors.joining(" ", " ", " ")),
                " " + String.join(" ", heartbeat.removedRegistrationIds()) + " ");
    }

    static NodeResponse decodeReply(List<?> reply) {
        int conflictingNodeCount = (int) getNumber(reply, 7);
        if (conflictingNodeCount > 0) {
            return new NodeResponse.NodeCountConflict(conflictingNodeCount, getNumber(reply, 8));
        }
        String incarnation = getText(reply, 0);
        return new NodeResponse.HeartbeatAck(
                new NodeRequest.Session(incarnation, getText(reply, 4)),
                getNumber(reply, 1) == 1,
                getNumber(reply, 2),
                getNumber(reply, 3),
                getText(reply, 5)
                        .lines()
                        .map(line -> parseRegistration(line, incarnation))
                        .toList(),
                getNumber(reply, 6));
    }

    /** registrations.lua describes the line. */
    private static Registration parseRegistration(String line, String incarnation) {
        String[] fields = line.split(" ", -1);
        return new Registration(
                fields[0],
                switch (fields[1]) {
                    case "S" -> Registration.Status.SUSPENDED;
                    case "C" -> Registration.Status.CLOSED;
                    default -> Registration.Status.ACTIVE;
                },
                Long.parseLong(fields[3]),
                !fields[4].equals(incarnation),
                Long.parseLong(fields[5]),
                List.of(fields[6].split(",", -1)),
                List.of(fields[7].split(",", -1)));
    }
}
