package dev.redlock.store.common;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses server addresses from configuration. */
public final class AddressParser {
    private static final Pattern HOST_AND_PORT = Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5}))?/?");

    private AddressParser() {}

    /** Splits each value at commas and whitespace, and drops empty elements. */
    public static List<String> splitAddresses(List<String> values) {
        return values.stream()
                .flatMap(value -> Arrays.stream(value.split("[,\\s]+")))
                .filter(address -> !address.isEmpty())
                .toList();
    }

    /** Returns {@code host:port}. The exception does not quote an invalid address, which may contain a password. */
    public static String normalizeAddress(String storeName, String address, int defaultPort) {
        Matcher matcher = HOST_AND_PORT.matcher(address);
        if (matcher.matches()) {
            int port = matcher.group(2) == null ? defaultPort : Integer.parseInt(matcher.group(2));
            if (port > 0 && port <= 65_535) {
                return matcher.group(1) + ":" + port;
            }
        }
        throw new IllegalArgumentException(
                "One of the " + storeName + " addresses is not of the form host or host:port, as in a:" + defaultPort
                        + ". The user name and the password are separate settings.");
    }
}
