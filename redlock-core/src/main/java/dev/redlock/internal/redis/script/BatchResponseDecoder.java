package dev.redlock.internal.redis.script;

import static dev.redlock.internal.redis.script.RespValues.getNumber;
import static dev.redlock.internal.redis.script.RespValues.getText;

import dev.redlock.internal.quorum.transport.LockRecord;
import dev.redlock.internal.quorum.transport.NodeRequest;
import dev.redlock.internal.quorum.transport.NodeResponse;
import java.util.ArrayList;
import java.util.List;

/** Decodes the results of one batch. The codes are those of state.lua and operations.lua. */
final class BatchResponseDecoder {
    static final long VOTER = 2;
    private static final long STALE = 0;

    private static final int OK = 1;
    private static final int TOKEN_REJECTED = 2;
    private static final int BUSY = 3;
    private static final int OUTDATED = 4;
    private static final int NOT_VOTER = 5;

    private final long nodeStatus;
    private final boolean voter;
    private final NodeResponse recorded;
    private final NodeResponse completed;

    BatchResponseDecoder(long nodeStatus) {
        this.nodeStatus = nodeStatus;
        this.voter = nodeStatus == VOTER;
        this.recorded = new NodeResponse.Recorded(voter, true, 0);
        this.completed = new NodeResponse.Completed(voter, 0);
    }

    /** Returns the response to a request for which the script reports no result. */
    NodeResponse getSuccessResponse(NodeRequest request) {
        return request instanceof NodeRequest.RecordWrite ? recorded : completed;
    }

    NodeResponse decode(Object value) {
        List<?> result = value instanceof List<?> list ? list : List.of(value);
        return switch ((int) getNumber(result, 0)) {
            case OK -> new NodeResponse.Completed(voter, getNumber(result, 1));
            case TOKEN_REJECTED -> new NodeResponse.Recorded(voter, false, getNumber(result, 1));
            case BUSY -> {
                List<LockRecord> records = new ArrayList<>(1);
                for (int i = 5; i < result.size(); i++) {
                    records.add(LockRecordCodec.parse(getText(result, i)));
                }
                yield new NodeResponse.Busy(
                        voter,
                        records,
                        getNumber(result, 1) == 1,
                        getNumber(result, 2),
                        (int) getNumber(result, 3),
                        getNumber(result, 4));
            }
            case OUTDATED -> NodeResponse.Declined.OUTDATED;
            case NOT_VOTER -> nodeStatus == STALE ? NodeResponse.Declined.STALE : NodeResponse.Declined.RECOVERING;
            default -> new NodeResponse.Failure(getText(result, 1));
        };
    }
}
