package dev.redlock.internal.redis.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Objects;
import java.util.stream.Collectors;

/** The Lua that runs on the nodes. Each script is a concatenation of resources, each of which uses only earlier ones. */
public enum Script {
    HEARTBEAT("state", "registrations", "announcements", "heartbeat"),
    ADMIT("state", "admit"),
    SYNCS("state", "syncs"),
    SCAN("state", "record", "scan"),
    BATCH("state", "batch_input", "fast_path", "write_buffer", "record", "queue", "entry", "operations", "batch");

    private final String source;
    private final String sha1;

    Script(String... resourceNames) {
        source = Arrays.stream(resourceNames).map(Script::readResource).collect(Collectors.joining());
        try {
            sha1 = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(source.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String readResource(String name) {
        try (InputStream in = Objects.requireNonNull(Script.class.getResourceAsStream(name + ".lua"), name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String getSource() {
        return source;
    }

    public String getSha1() {
        return sha1;
    }
}
