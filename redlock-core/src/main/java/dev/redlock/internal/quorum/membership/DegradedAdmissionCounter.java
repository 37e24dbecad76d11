package dev.redlock.internal.quorum.membership;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts and logs each time that nodes begin to vote without the token floor of all earlier voters. */
final class DegradedAdmissionCounter {
    private static final Logger log = LoggerFactory.getLogger(DegradedAdmissionCounter.class);

    private long count;

    void recordAdmission(String description) {
        count++;
        log.warn("{}. The next tokens rest on the wall clocks of the clients and nodes.", description);
    }

    long getCount() {
        return count;
    }
}
