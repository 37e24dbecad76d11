package dev.redlock.contract;

import java.util.Arrays;
import java.util.List;

/**
 * One case of the grant rule. The same table checks {@code ConflictRule} and every store, and so the Redis script.
 *
 * @param holders claims that are granted, in this order
 * @param waiters claims that then wait, in this order
 * @param candidate the claim that arrives last
 */
record ConflictCase(List<ClaimSpec> holders, List<ClaimSpec> waiters, ClaimSpec candidate, boolean granted) {

    /** {@code W:ab} is an exclusive claim on the keys a and b, and {@code R:a} a shared claim on a. */
    private static final String TABLE = """
            # holders | waiters   | candidate | result
            -         | -         | W:a       | granted
            W:a       | -         | W:b       | granted
            W:a       | -         | W:a       | busy
            W:a       | -         | R:a       | busy
            R:a       | -         | W:a       | busy
            R:a       | -         | R:a       | granted
            W:b       | -         | W:abc     | busy
            R:b       | -         | R:abc     | granted
            R:ab      | -         | W:b       | busy
            # A waiter blocks the later claims that conflict with it.
            R:a       | W:a       | R:a       | busy
            W:b       | R:ab      | R:a       | granted
            W:b       | R:ab      | W:a       | busy
            # A waiter for several keys blocks them up to its first busy key, and no further.
            W:b       | W:abc     | W:a       | busy
            W:b       | W:abc     | W:c       | granted
            R:b       | W:abc     | R:b       | busy
            W:a       | W:ab      | W:b       | granted
            W:a       | W:abc     | W:bc      | granted
            R:a       | W:ab      | R:b       | granted
            R:a       | W:ab      | W:b       | granted
            W:b W:d   | W:abcd    | W:c       | granted
            # A key is also busy if only an earlier waiter blocks it.
            W:d       | W:bd W:abc | W:a      | busy
            W:d       | W:bd W:abc | W:c      | granted
            """;

    /** A claim's mode and its sorted keys. */
    record ClaimSpec(boolean shared, List<String> keys) {
        @Override
        public String toString() {
            return (shared ? "R:" : "W:") + String.join("", keys);
        }
    }

    static List<ConflictCase> parseTable() {
        return TABLE.lines()
                .filter(line -> !line.startsWith("#"))
                .map(line -> line.split("\\s*\\|\\s*", -1))
                .map(columns -> new ConflictCase(
                        parseClaims(columns[0]),
                        parseClaims(columns[1]),
                        parseClaims(columns[2]).getFirst(),
                        columns[3].equals("granted")))
                .toList();
    }

    private static List<ClaimSpec> parseClaims(String column) {
        return Arrays.stream(column.split(" +"))
                .filter(claim -> !claim.equals("-"))
                .map(claim -> new ClaimSpec(
                        claim.startsWith("R"),
                        claim.substring(2).chars().mapToObj(Character::toString).toList()))
                .toList();
    }
}
