package dev.redlock.internal.redis.script;

import dev.redlock.internal.quorum.transport.LockRecord;

/** Converts between a lock record and its line in the lock table, which record.lua describes. */
final class LockRecordCodec {
    private LockRecordCodec() {}

    static String format(LockRecord record) {
        return (record.shared() ? "R " : "W ") + record.owner() + ' ' + record.sequence() + ' ' + record.spanMillis()
                + ' ' + record.wallDeadlineMillis() + ' ' + record.token() + ' ' + record.sinceMillis() + ' '
                + record.processName() + " L" + record.leaseSpanMillis()
                + (record.releaseDelayMillis() == 0 ? "" : "/" + record.releaseDelayMillis());
    }

    static LockRecord parse(String line) {
        String[] fields = line.split(" ", -1);
        String[] spans = fields[8].substring(1).split("/", -1);
        return new LockRecord(
                fields[0].equals("R"),
                fields[1],
                Long.parseLong(fields[2]),
                Long.parseLong(fields[3]),
                Long.parseLong(spans[0]),
                spans.length > 1 ? Long.parseLong(spans[1]) : 0,
                Long.parseLong(fields[4]),
                Long.parseLong(fields[5]),
                Long.parseLong(fields[6]),
                fields[7]);
    }
}
