package dev.redlock.internal.redis.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads addresses as people type them. URI parsers refuse underscores and raw passwords, and quote their input in
 * errors. A message here never does, because any part of a malformed address could be a password.
 */
public final class RedisAddressParser {
    private static final int DEFAULT_PORT = 6379;
    private static final int MAX_NODES = 31;
    private static final int MAX_LENGTH = 65_536;
    private static final Pattern SCHEME = Pattern.compile("([A-Za-z][A-Za-z0-9+.-]*)://");
    private static final Pattern HOST_PORT_DATABASE = Pattern.compile(
            "(?:\\[(?<ipv6>[0-9A-Fa-f:.]+(?:%[\\w.-]+)?)]|(?<host>[\\w.-]+))(?::(?<port>[^/]*))?(?:/(?<db>.*))?");
    private static final Pattern INVALID_ESCAPE = Pattern.compile("%(?![0-9A-Fa-f]{2})");

    private RedisAddressParser() {}

    /** Each entry may be several addresses with commas between them. */
    public static List<NodeAddress> parse(List<String> entries) {
        return parse(entries, DEFAULT_PORT);
    }

    public static List<NodeAddress> parse(List<String> entries, int defaultPort) {
        List<String> texts = splitAddresses(String.join(",", entries));
        if (texts.isEmpty()) {
            throw new IllegalArgumentException(
                    "No Redis nodes are set. List them, as in redis://a:6379, redis://b:6379, redis://c:6379.");
        }
        if (texts.size() > MAX_NODES) {
            throw new IllegalArgumentException(
                    texts.size() + " Redis nodes are listed, and the limit is 31. Five are enough for most uses.");
        }
        List<NodeAddress> addresses = new ArrayList<>();
        texts.forEach(text -> addresses.add(parseAddress(text, addresses.size() + 1, defaultPort)));
        // Only a list that is valid as a whole may be quoted: in another, a "host" may be part of a password.
        Set<String> seen = new HashSet<>();
        for (NodeAddress address : addresses) {
            if (!seen.add(address.toString())) {
                throw new IllegalArgumentException("The Redis server " + address
                        + " is listed twice, and must not vote twice. List each server once.");
            }
        }
        return List.copyOf(addresses);
    }

    private static List<String> splitAddresses(String all) {
        if (all.length() > MAX_LENGTH) {
            throw new IllegalArgumentException("The list of Redis nodes is longer than 65,536 characters.");
        }
        List<String> texts = new ArrayList<>();
        int lastWithScheme = -1;
        for (String piece : all.split(",", -1)) {
            if (SCHEME.matcher(piece.strip()).lookingAt()) {
                lastWithScheme = texts.size();
            } else if (piece.contains("@") && lastWithScheme >= 0 && !isComplete(texts.get(lastWithScheme))) {
                // The commas since the last scheme were part of a password.
                List<String> fragments = texts.subList(lastWithScheme, texts.size());
                piece = String.join(",", fragments) + "," + piece;
                fragments.clear();
            }
            texts.add(piece);
        }
        return texts.stream().map(String::strip).filter(text -> !text.isEmpty()).toList();
    }

    private static boolean isComplete(String text) {
        return text.strip().matches(".*[\\w\\]]:\\d{1,5}(/\\d*)?");
    }

    private static NodeAddress parseAddress(String text, int position, int defaultPort) {
        Matcher scheme = SCHEME.matcher(text);
        boolean hasScheme = scheme.lookingAt();
        boolean tls = hasScheme && usesTls(scheme.group(1), position);
        String rest = hasScheme ? text.substring(scheme.end()) : text;

        int at = rest.lastIndexOf('@');
        if (at >= 0 && !hasScheme) {
            throw createMalformedError(position, "has credentials but does not start with redis:// or rediss://");
        }
        if (at >= 0 && rest.substring(0, at).matches("(?is).*[\\s;]rediss?://.*")) {
            throw createMalformedError(position, "is several addresses without a comma between them");
        }
        String credentials = rest.substring(0, Math.max(0, at));
        int colon = credentials.indexOf(':');
        String username = decodePercentEscapes(credentials.substring(0, Math.max(0, colon)));
        String password = decodePercentEscapes(credentials.substring(colon + 1));

        String location = rest.substring(at + 1);
        if (location.chars().anyMatch(c -> Character.isWhitespace(c) || c == ';')) {
            throw createMalformedError(position, "contains a space or a semicolon; put commas between addresses");
        }
        if (location.contains("?")) {
            throw createMalformedError(position, "has options after a '?', which are not supported");
        }
        Matcher parts = HOST_PORT_DATABASE.matcher(location);
        if (!parts.matches()) {
            throw createMalformedError(
                    position, "has no valid host (an IPv6 address needs brackets, as in [::1]:6379)");
        }
        return new NodeAddress(
                parts.group("ipv6") != null ? parts.group("ipv6") : parts.group("host"),
                parts.group("port") == null ? defaultPort : parsePort(parts.group("port"), position),
                parseDatabase(parts.group("db"), position),
                tls,
                username,
                password);
    }

    private static boolean usesTls(String scheme, int position) {
        return switch (scheme.toLowerCase(Locale.ROOT)) {
            case "redis", "valkey" -> false;
            case "rediss", "valkeys" -> true;
            default -> throw createMalformedError(position, "has a scheme other than redis:// or rediss://");
        };
    }

    private static int parsePort(String text, int position) {
        int port = text.matches("\\d{1,5}") ? Integer.parseInt(text) : 0;
        if (port < 1 || port > 65_535) {
            throw createMalformedError(position, "has a port that is not a number from 1 to 65535");
        }
        return port;
    }

    private static int parseDatabase(@Nullable String text, int position) {
        if (text == null || text.isEmpty()) {
            return 0;
        }
        if (!text.matches("\\d{1,9}")) {
            throw createMalformedError(position, "has a database that is not a number");
        }
        return Integer.parseInt(text);
    }

    /** Undoes percent-encoding. A '%' that starts no escape shows that the text was typed raw. */
    private static @Nullable String decodePercentEscapes(String text) {
        if (text.isEmpty()) {
            return null;
        }
        return INVALID_ESCAPE.matcher(text).find() ? text : URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    }

    private static IllegalArgumentException createMalformedError(int position, String cause) {
        return new IllegalArgumentException("Redis node address number " + position + " " + cause
                + ". Write host:port or redis[s]://[user:password@]host[:port][/database].");
    }
}
